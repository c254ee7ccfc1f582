// The yardstick for the simulator's speed, which makes targets the same on any machine.

export const TIMERS = 21;

/** The least that any simulator does: pop the earliest timer, call it, and push it again. */
export function runBareHeap(events) {
  const heap = [];
  const before = (a, b) => a.time < b.time || (a.time === b.time && a.sequence < b.sequence);
  let sequence = 0;
  let now = 0;

  function push(time, action) {
    const timer = { time, sequence: sequence++, action };
    let at = heap.length;
    for (; at > 0 && before(timer, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = timer;
  }

  function pop() {
    const first = heap[0];
    const last = heap.pop();
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++;
      if (!before(heap[child], last)) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = last;
    return first;
  }

  // For each of seven agents: a heartbeat, a status and a step.
  for (let timer = 0; timer < TIMERS; timer++) {
    const interval = [10, 30, 5.3][timer % 3];
    const action = () => push(now + interval, action);
    push(timer / 2, action);
  }
  for (let event = 0; event < events; event++) {
    const timer = pop();
    now = timer.time;
    timer.action();
  }
}
