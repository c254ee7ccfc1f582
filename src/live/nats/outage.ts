// The clock holds while the server goes and while it comes back. That parks every unacked message, which matters
// because the server stores deadlines to the real second, and a second is minutes at speed.
import { messageOf } from "../../protocol/errors.js";
import type { ServerControl } from "../../sim/broker/outages.js";
import { type NatsAddress, connectTo } from "./address.js";
import { type StreamBackup, backUp, type ConsumerId, restoreIfBehind } from "./backups.js";
import type { NatsClient } from "./client.js";
import type { ServerProcess } from "./local-server.js";
import { openJetStreamManager } from "./streams.js";

export interface OutageDependencies {
  address: NatsAddress;
  /** Without it the server stays up, and only our use of it stops. */
  process: ServerProcess | undefined;
  inboxes: ConsumerId[];
  /** Whether all that was asked of the server has been answered. */
  isQuiet(): boolean;
  serverRestarted(): void;
  /** Gives other clients time to find the new process. */
  waitForOtherClients(): Promise<void>;
}

export class NatsSwitch implements ServerControl {
  private lastJob = Promise.resolve();
  private backups: StreamBackup[] = [];

  constructor(
    private readonly client: NatsClient,
    private readonly dependencies: OutageDependencies,
  ) {}

  stop(): void {
    const { client, dependencies } = this;
    this.whileHeld(async () => {
      while (client.isOpen && !dependencies.isQuiet()) await client.until(dependencies.isQuiet);
      client.suspend();
      if (dependencies.process === undefined) return;
      this.backups = await Promise.all(dependencies.inboxes.map((inbox) => backUp(client, inbox)));
      await client.disconnect();
      await dependencies.process.end();
    });
  }

  start(onBack: () => void): void {
    const { client, dependencies } = this;
    this.whileHeld(async () => {
      // What others sent to a server that stayed up must be lost in the outage. It arrives before this answer.
      await (dependencies.process === undefined ? client.manager.getAccountInfo() : this.replace(dependencies.process));
      // In an event, so that it follows every deadline that passes at this very moment.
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

  /** Lets a process that is starting come up first, so that whoever stops the server finds it. */
  async close(): Promise<void> {
    this.client.end();
    await this.client.disconnect();
    await this.lastJob;
    // It may have connected again meanwhile.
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
