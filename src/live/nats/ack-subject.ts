/** `$JS.ACK.<stream>.<durable>.<count>.<sequence>.…`. Newer servers can put a domain and an account first. */
const RECEIPT = /^\$JS\.ACK\.(?:[^.\s]+\.[^.\s]+\.)?([\w-]+)\.[\w-]+\.(\d+)\.(\d+)\.\d+\.\d+\.\d+(?:\.\w+)?$/;

export function readReceipt(receipt: string): { stream: string; count: number; sequence: number } | undefined {
  const [, stream, count, sequence] = RECEIPT.exec(receipt) ?? [];
  return stream === undefined ? undefined : { stream, count: Number(count), sequence: Number(sequence) };
}
