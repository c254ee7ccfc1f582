// Carries out a broker outage on a real server. The clock is held while the server stops and while it restarts. That
// parks every unacked message, which matters because the server stores deadlines only to the real second, and at full
// speed one real second is minutes of simulated time.
import { messageOf } from "../../protocol/errors.js";
import type { ServerControl } from "../../sim/broker/outages.js";
import { type NatsAddress, connectTo } from "./address.js";
import { type StreamBackup, backUp, type ConsumerId, restoreIfBehind } from "./backups.js";
import type { NatsClient } from "./client.js";
import type { ServerProcess } from "./local-server.js";
import { openJetStreamManager } from "./streams.js";

export interface OutageDependencies {
  address: NatsAddress;
  /** Undefined for a server that we cannot restart. It then stays up, and the run only stops using it. */
  process: ServerProcess | undefined;
  inboxes: ConsumerId[];
  /** Whether every request to the server has been answered. */
  isQuiet(): boolean;
  serverRestarted(): void;
  /** Gives other clients time to reconnect to the new process. */
  waitForOtherClients(): Promise<void>;
}

export class NatsSwitch implements ServerControl {
  private lastJob = Promise.resolve();
  private backups: StreamBackup[] = [];
  /** The process that the latest `stop` ends, if any. */
  private ended: ServerProcess | undefined;

  constructor(
    private readonly client: NatsClient,
    private readonly dependencies: OutageDependencies,
  ) {}

  stop(keepsRunning: boolean): void {
    const { client, dependencies } = this;
    const ended = (this.ended = keepsRunning ? undefined : dependencies.process);
    this.whileHeld(async () => {
      while (client.isOpen && !dependencies.isQuiet()) await client.until(dependencies.isQuiet);
      client.suspend();
      if (ended === undefined) return;
      this.backups = await Promise.all(dependencies.inboxes.map((inbox) => backUp(client, inbox)));
      await client.disconnect();
      await ended.end();
    });
  }

  start(onBack: () => void): void {
    const { client, dependencies, ended } = this;
    this.whileHeld(async () => {
      // If the server stayed up, messages that others sent during the outage must still be dropped. This round trip
      // makes sure that they have arrived before the outage ends.
      await (ended === undefined ? client.manager.getAccountInfo() : this.replace(ended));
      // Posted as an event, so that it runs after every deadline that expires at this same instant.
      client.clock.post(() => {
        dependencies.serverRestarted();
        onBack();
      });
      client.resume();
      await client.until(dependencies.isQuiet);
    });
  }

  settle(): Promise<void> {
    return this.lastJob;
  }

  /** Waits for a restart in progress, so that the clean-up which stops the server finds the new process. */
  async close(): Promise<void> {
    this.client.end();
    await this.client.disconnect();
    await this.lastJob;
    // The restart may have opened a new connection meanwhile.
    await this.client.disconnect();
  }

  private async replace(process: ServerProcess): Promise<void> {
    const { address, waitForOtherClients } = this.dependencies;
    await process.replace().catch((error: unknown) => {
      throw new Error(`it did not come back from its outage (${messageOf(error)})`);
    });
    const connection = await connectTo(address);
    try {
      const manager = await openJetStreamManager(connection, address.host);
      for (const backup of this.backups.splice(0)) await restoreIfBehind({ connection, manager }, backup);
      this.client.reconnect(connection, manager);
    } catch (error) {
      await connection.close();
      throw error;
    }
    if (this.client.isOpen) await waitForOtherClients();
  }

  private whileHeld(job: () => Promise<void>): void {
    const release = this.client.clock.hold();
    this.lastJob = this.lastJob
      .then(() => (this.client.isOpen ? job() : undefined))
      .catch((error: unknown) => this.client.fail(error))
      .finally(release);
  }
}
