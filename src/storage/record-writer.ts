import { closeSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { InputError } from "../protocol/errors.js";
import type { RecordEvent, RecordHeader } from "../protocol/record.js";
import { cannotWrite } from "./atomic-write.js";

/** Writes a run's record tick by tick, in whole lines, so that it is readable however the run ends. */
export class RecordFile {
  private readonly file: number;
  private pending = "";
  private writtenBytes = 0;
  /** Set once a write has failed. Nothing more is written, since later lines would hide the gap. */
  private broken = false;

  constructor(private readonly path: string) {
    try {
      this.file = openSync(path, "ax");
    } catch (error) {
      const taken = (error as NodeJS.ErrnoException).code === "EEXIST";
      if (taken) throw new InputError(`${path} belongs to another run. Give --out another folder.`);
      throw cannotWrite(this.path, error);
    }
  }

  onHeader(header: RecordHeader): void {
    this.pending += `${JSON.stringify(header)}\n`;
    this.onTick();
  }

  onEvent(event: RecordEvent): void {
    this.pending += `${JSON.stringify(event)}\n`;
  }

  onTick(): void {
    const bytes = Buffer.from(this.pending);
    this.pending = "";
    if (this.broken) return;
    try {
      writeFileSync(this.file, bytes);
      this.writtenBytes += bytes.length;
    } catch (error) {
      this.broken = true;
      ftruncateSync(this.file, this.writtenBytes);
      throw cannotWrite(this.path, error);
    }
  }

  close(): void {
    try {
      this.onTick();
    } finally {
      closeSync(this.file);
    }
  }
}
