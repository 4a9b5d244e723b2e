package dev.observer.internal.durable;

import dev.observer.internal.log.SharedPages;
import dev.observer.internal.selection.Selection;
import java.util.function.Supplier;

/**
 * What an instance's consumers have in common, so that the database's work does not grow with their number.
 *
 * @param selection the tables of them all
 */
record SharedServices(
        ConsumerRows rows,
        CursorWriter cursors,
        LiveListenersFirst liveFirst,
        SharedPages pages,
        Supplier<Selection> selection) {}
