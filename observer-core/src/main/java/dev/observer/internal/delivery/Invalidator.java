package dev.observer.internal.delivery;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;

/** Drops what a cache holds of a chunk's rows. It has the whole chunk before any listener has a part of it. */
public interface Invalidator {

    void invalidate(Chunk chunk, Events events);

    /** Throws if a table that it needs cannot be observed. Called before capture begins. */
    void check(Inventory inventory, Selection selection);

    /** Called once capture has begun, since nothing tells of what was written before. */
    void invalidateAll();
}
