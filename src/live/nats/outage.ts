// The clock holds while the server goes and while it comes back. That parks every unacked message, which matters
// because the server stores deadlines to the real second, and a second is minutes at speed.
import { messageOf } from "../../protocol/errors.js";
import type { ServerControl } from "../../sim/broker/outages.js";
import { type Address, connectTo } from "./address.js";
import { type Backup, backUp, type Inbox, restoreIfBehind } from "./backups.js";
import type { Link } from "./connection.js";
import type { ServerProcess } from "./local-server.js";
import { managerOf } from "./streams.js";

export interface SwitchParts {
  address: Address;
  /** Without it the server stays up, and only our use of it stops. */
  process: ServerProcess | undefined;
  inboxes: Inbox[];
  /** Whether all that was asked of the server has been answered. */
  isQuiet(): boolean;
  serverRestarted(): void;
  /** Gives other clients time to find the new process. */
  othersBack(): Promise<void>;
}

export class NatsSwitch implements ServerControl {
  private last = Promise.resolve();
  private backups: Backup[] = [];

  constructor(
    private readonly link: Link,
    private readonly parts: SwitchParts,
  ) {}

  stop(): void {
    const { link, parts } = this;
    this.whileHeld(async () => {
      while (link.isOpen && !parts.isQuiet()) await link.until(parts.isQuiet);
      link.suspend();
      if (parts.process === undefined) return;
      this.backups = await Promise.all(parts.inboxes.map((inbox) => backUp(link, inbox)));
      await link.hangUp();
      await parts.process.end();
    });
  }

  start(onBack: () => void): void {
    const { link, parts } = this;
    this.whileHeld(async () => {
      // What others sent to a server that stayed up must be lost in the outage. It arrives before this answer.
      await (parts.process === undefined ? link.manager.getAccountInfo() : this.replace(parts.process));
      // In an event, so that it follows every deadline that passes at this very moment.
      link.clock.post(() => {
        parts.serverRestarted();
        onBack();
      });
      link.resume();
      await link.until(parts.isQuiet);
    });
  }

  settle(): Promise<void> {
    return this.last;
  }

  /** Lets a process that is starting come up first, so that whoever stops the server finds it. */
  async close(): Promise<void> {
    this.link.end();
    await this.link.hangUp();
    await this.last;
    // It may have connected again meanwhile.
    await this.link.hangUp();
  }

  private async replace(process: ServerProcess): Promise<void> {
    const { address, othersBack } = this.parts;
    await process.replace().catch((error: unknown) => {
      throw new Error(`it did not come back from its outage (${messageOf(error)})`);
    });
    const connection = await connectTo(address);
    try {
      const manager = await managerOf(connection, address.host);
      for (const backup of this.backups.splice(0)) await restoreIfBehind({ connection, manager }, backup);
      this.link.reconnect(connection, manager);
    } catch (error) {
      await connection.close();
      throw error;
    }
    if (this.link.isOpen) await othersBack();
  }

  private whileHeld(job: () => Promise<void>): void {
    const release = this.link.clock.hold();
    this.last = this.last
      .then(() => (this.link.isOpen ? job() : undefined))
      .catch((error: unknown) => this.link.fail(error))
      .finally(release);
  }
}
