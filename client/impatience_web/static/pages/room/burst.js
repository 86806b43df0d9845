/** After a slip, the keys that follow were meant for a board that never came about. They wait for a pause. */

const PAUSE_MS = 500;

export class Burst {
	#stoppedUntil = 0;
	#hasSwallowed = false;

	/** Whether input is being ignored, and some has been. */
	get isSwallowing() {
		return this.#hasSwallowed && performance.now() < this.#stoppedUntil;
	}

	stop() {
		this.#stoppedUntil = performance.now() + PAUSE_MS;
		this.#hasSwallowed = false;
	}

	end() {
		this.#stoppedUntil = 0;
	}

	/** Whether an input belongs to a burst that was stopped, which it then prolongs. */
	swallows() {
		if (performance.now() >= this.#stoppedUntil) return false;
		this.stop();
		this.#hasSwallowed = true;
		return true;
	}
}
