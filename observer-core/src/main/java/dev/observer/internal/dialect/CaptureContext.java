package dev.observer.internal.dialect;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LiveProgress;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.log.LogReader;
import dev.observer.internal.log.SharedPages;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Workers;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * What the engine gives a {@link Capture}.
 *
 * @param name the DataSource's bean name
 * @param target the DataSource without our wrapper
 * @param selection what to capture at present
 * @param registered is told when the declared consumers have been registered, which may be long before they start
 * @param values the context of the changes that the calling thread is about to write
 */
public record CaptureContext(
        String name,
        DataSource target,
        Settings settings,
        Supplier<Selection> selection,
        Backlog backlog,
        LiveProgress progress,
        SharedPages pages,
        SchemaClock clock,
        Workers workers,
        Supplier<List<ConsumerSpec>> consumers,
        Consumer<Storage> registered,
        Supplier<Map<String, String>> values) {

    /** The reader of a stored log, which starts after the given place. */
    public LogReader newReader(ChangeLog log, LogDriver driver, LogPosition start) {
        return new LogReader(log, driver, start, selection, settings, backlog, progress, pages, clock);
    }
}
