/** Long enough for the browser to paint a frame, and too short to see. */
const PAUSE_MS = 30;

/** Work that waits a moment, in order. */
export class Backlog {
  private readonly jobs: (() => void)[] = [];

  get isEmpty(): boolean {
    return this.jobs.length === 0;
  }

  add(job: () => void): void {
    if (this.jobs.push(job) === 1) setTimeout(() => this.finish(), PAUSE_MS);
  }

  finish(): void {
    for (let job; (job = this.jobs.shift());) job();
  }
}
