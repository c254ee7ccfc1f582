// What a client does while its server is down. Both engines use this, so they drop and retry the same calls.
import type { Broker, Delivery, BrokerServer, Store } from "../broker-and-cluster-interfaces.js";

/** Stops and starts an engine's server. The calls alternate, and no other call comes between them. */
export interface ServerControl {
  stop(keepsRunning: boolean): void;
  /** `onBack` comes as an event on the scheduler. */
  start(onBack: () => void): void;
}

interface Pull {
  /** Makes the pull on the server, and returns a function that withdraws it. */
  open(): () => void;
  withdraw?: () => void;
}

class ReconnectingClient implements BrokerServer {
  up = true;
  private outages = 0;
  private starting = false;
  private keepsRunning = false;
  private readonly retries: (() => void)[] = [];
  private readonly pulls = new Set<Pull>();
  private readonly upListeners: (() => void)[] = [];

  constructor(private readonly server: ServerControl) {}

  stop({ keepsRunning } = { keepsRunning: false }): void {
    this.outages++;
    this.keepsRunning = keepsRunning;
    if (!this.up) return;
    this.up = false;
    for (const pull of this.pulls) withdraw(pull);
    this.server.stop(keepsRunning);
  }

  start(onUp: () => void): void {
    if (this.outages === 0) throw new Error("The server was started more often than it was stopped.");
    this.upListeners.push(onUp);
    if (--this.outages > 0 || this.starting) return;
    this.starting = true;
    this.server.start(() => this.resume());
  }

  whenUp(call: () => void): void {
    if (this.up) call();
    else this.retries.push(call);
  }

  /** The caller may change a value while its call waits. */
  copyIfQueued<T extends object>(value: T): T {
    return this.up ? value : structuredClone(value);
  }

  keepPulling(
    open: (onDelivery: (delivery: Delivery) => void) => () => void,
    onDelivery: (delivery: Delivery) => void,
  ): () => void {
    const pull: Pull = {
      open: () =>
        open((delivery) => {
          this.pulls.delete(pull);
          onDelivery(delivery);
        }),
    };
    this.pulls.add(pull);
    if (this.up) pull.withdraw = pull.open();
    return () => {
      if (this.pulls.delete(pull)) withdraw(pull);
    };
  }

  private resume(): void {
    this.starting = false;
    // Another outage began while the server was starting.
    if (this.outages > 0) return this.server.stop(this.keepsRunning);
    this.up = true;
    // Acks go before pulls, or a finished task would come again.
    for (const call of this.retries.splice(0)) call();
    for (const pull of this.pulls) pull.withdraw = pull.open();
    for (const listener of this.upListeners.splice(0)) listener();
  }
}

function withdraw(pull: Pull): void {
  pull.withdraw?.();
  pull.withdraw = undefined;
}

export function withOutages({ bus, inboxes, store, standby }: Omit<Broker, "server">, server: ServerControl): Broker {
  const client = new ReconnectingClient(server);
  return {
    server: client,
    bus: {
      ...bus,
      sendTelemetry(event): void {
        if (client.up) bus.sendTelemetry(event);
      },
      send(topic, agent, body): void {
        if (client.up) bus.send(topic, agent, body);
      },
      onMessage(listener): void {
        bus.onMessage((message) => {
          // The run's own message was sent before the outage. Another client's can reach a server that we cannot stop.
          if (client.up || message.own) listener(message);
        });
      },
    },
    inboxes: {
      ...inboxes,
      send(agent, body): void {
        const kept = client.copyIfQueued(body);
        client.whenUp(() => inboxes.send(agent, kept));
      },
      pull: (agent, onDelivery) => client.keepPulling((onNext) => inboxes.pull(agent, onNext), onDelivery),
      renew(receipt): void {
        if (client.up) inboxes.renew(receipt);
      },
      ack: (receipt) => client.whenUp(() => inboxes.ack(receipt)),
      info(agent, onInfo): void {
        if (client.up) inboxes.info(agent, onInfo);
      },
      update: (agent, change, onDone) => client.whenUp(() => inboxes.update(agent, change, onDone)),
    },
    store: storeWithOutages(store, client),
    standby: storeWithOutages(standby, client),
  };
}

function storeWithOutages(store: Store, client: ReconnectingClient): Store {
  return {
    put(key, value, onDone): void {
      const kept = client.copyIfQueued(value);
      client.whenUp(() => store.put(key, kept, onDone));
    },
    get: (key, onValue) => client.whenUp(() => store.get(key, onValue)),
    delete: (key) => client.whenUp(() => store.delete(key)),
    acceptOnly: (keys) => client.whenUp(() => store.acceptOnly(keys)),
  };
}
