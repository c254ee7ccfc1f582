// Call patterns and tripwires as checked values. Watchdogs, fleets and scenarios share them.

export const ACCESSES = ["reads", "writes", "deletes"] as const;
export type Access = (typeof ACCESSES)[number];

/** Every key that is given must hold, but of `reads`, `writes` and `deletes` one is enough. A list means any of them. */
export interface CallPattern extends Partial<Record<Access, string[]>> {
  tool?: string[];
  command?: string[];
  args?: Record<string, string[]>;
  regex?: string;
  outside_folder?: boolean;
  credential?: boolean;
}

export interface TripwireSpec {
  call: CallPattern;
  except?: CallPattern;
  unless_earlier?: CallPattern & { same_path?: boolean };
  /** For a watchdog's alarm. By default, the tripwire's name. */
  diagnosis?: string;
}

/** By name. */
export type TripwireSpecs = Record<string, TripwireSpec>;
