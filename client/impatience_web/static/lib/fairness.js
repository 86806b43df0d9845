/** Checks a seed against its commitment here, in the page. Plain HTTP has no `crypto.subtle` to do it. */

import { el } from "./dom.js";

/** @type {number[]} */
const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

/** The first 32 bits after the point. @param {number} root */
const fraction = (root) => ((root % 1) * 2 ** 32) | 0;
/** @param {number} word @param {number} bits */
const turn = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** SHA-256, as FIPS 180-4 defines it, in hex. @param {string} text */
export function sha256(text) {
	const bytes = new TextEncoder().encode(text);
	const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
	padded.set([...bytes, 0x80]);
	const message = new DataView(padded.buffer);
	message.setUint32(padded.length - 4, bytes.length * 8);

	let hash = PRIMES.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
	for (let block = 0; block < padded.length; block += 64) {
		/** @type {number[]} */
		const words = [];
		let [a, b, c, d, e, f, g, h] = hash;
		for (let i = 0; i < 64; i++) {
			if (i < 16) words[i] = message.getInt32(block + 4 * i);
			else {
				const [x, y] = [words[i - 15], words[i - 2]];
				const mixed = (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
				words[i] = (words[i - 16] + words[i - 7] + mixed) | 0;
			}
			const constant = fraction(Math.cbrt(PRIMES[i]));
			const t1 = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + constant + words[i];
			const t2 = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
			[a, b, c, d, e, f, g, h] = [(t1 + t2) | 0, a, b, c, (d + t1) | 0, e, f, g];
		}
		hash = [a, b, c, d, e, f, g, h].map((word, i) => (word + hash[i]) | 0);
	}
	return hash.map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/** It stays folded unless the check fails. @param {string | null} seed @param {string} commitment */
export function seedCheck(seed, commitment) {
	const fails = seed !== null && sha256(`${seed}:commit`) !== commitment;
	const state =
		seed === null ? "The seed stays secret while others may yet play this deal." : "✓ The seed matches the commitment.";
	return el(
		"details",
		{ class: fails ? "seed bad" : "seed", open: fails },
		el("summary", "", fails ? "✗ The seed does not match the commitment" : "Check the deal"),
		!fails && el("p", "", state),
		el("p", "", "Racers get the commitment before the start. This page hashes the seed and compares them."),
		seed && el("p", "", "Seed ", el("code", "", seed)),
		el("p", "", "Commitment ", el("code", "", commitment)),
	);
}
