package dev.observer.internal.capture;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Selection;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Backlog;
import dev.observer.internal.schema.SchemaClock;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * What the engine gives a {@link Capture}.
 *
 * @param name the DataSource's bean name
 * @param target the DataSource without our wrapper
 * @param selection what to capture at present
 * @param values the context of the changes that the calling thread is about to write
 */
public record CaptureContext(
        String name,
        DataSource target,
        Settings settings,
        Supplier<Selection> selection,
        Backlog backlog,
        SchemaClock clock,
        Supplier<List<ConsumerSpec>> consumers,
        Supplier<Map<String, String>> values) {}
