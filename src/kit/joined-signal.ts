// `AbortSignal.any` keeps its result alive for as long as anyone listens to it, and leaves a trace on each source.
// Under a signal that a whole server shares, that is a leak.

/** The controllers that follow each signal. They share one listener, since Node warns about more than ten. */
const followers = new WeakMap<AbortSignal, Set<AbortController>>();

function abortFollowers(this: AbortSignal): void {
  for (const follower of followers.get(this) ?? []) follower.abort(this.reason);
}

/** A controller that also aborts when any of the given signals does, until it is released. */
export class JoinedSignal extends AbortController {
  private readonly sources: AbortSignal[];

  constructor(...sources: (AbortSignal | null | undefined)[]) {
    super();
    this.sources = sources.flatMap((source) => source ?? []);
    for (const source of this.sources) {
      if (source.aborted) this.abort(source.reason);
      followers.set(source, (followers.get(source) ?? new Set<AbortController>()).add(this));
      source.addEventListener("abort", abortFollowers);
    }
  }

  /** Call it when the work is over. Nothing then ties this signal, or its listeners, to the others. */
  release(): void {
    for (const source of this.sources) {
      const others = followers.get(source);
      others?.delete(this);
      if (others?.size === 0) source.removeEventListener("abort", abortFollowers);
    }
  }
}
