// The least that a Colyseus race would do: answer the mover and sync cards home. It checks and stores nothing.
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const Progress = schema({ home: t.map("uint16") });

class Race extends Room {
  onCreate() {
    this.state = new Progress();
    this.onMessage("play", (client, { id, move }) => {
      if (move.endsWith("f")) {
        this.state.home.set(client.sessionId, (this.state.home.get(client.sessionId) ?? 0) + 1);
      }
      client.send("played", { type: "played", id });
    });
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("race", Race);
const port = Number(process.argv[2]);
await server.listen(port, "127.0.0.1");
console.log(`Listening on ws://127.0.0.1:${port}`);
