package dev.observer.internal.engine;

import dev.observer.internal.dialect.Capture;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Observes migrations that run on a DataSource of their own. */
final class Migrations {
    private static final Log LOG = LogFactory.getLog(Migrations.class);

    private final Engine engine;
    private final Database database;
    /** Why changes may have gone unobserved before the start, if any may. */
    private volatile @Nullable String unseen;

    Migrations(Engine engine, Database database) {
        this.engine = engine;
        this.database = database;
    }

    DataSource observe(DataSource other) {
        if (database.isRuledOut() || Dialects.rulesOut(other)) {
            return other;
        }
        return DataSourceProxy.wrapOutside(
                other,
                connection -> {
                    Capture capture =
                            engine.selection().isEmpty() || DataSourceProxy.isObserved(connection) ? null : capture();
                    Session session = capture == null ? null : capture.openForMigration(connection);
                    return session == null ? null : opened -> session;
                },
                engine.clock());
    }

    // The application's own login may be one that these very migrations create.
    private @Nullable Capture capture() {
        try {
            return database.capture();
        } catch (SQLException failure) {
            noteUnseen("migrations ran before the observer could connect");
            LOG.warn("Migrations run unobserved, because DataSource \"" + engine.name() + "\" gives no connection yet: "
                    + failure.getMessage());
            return null;
        }
    }

    void noteUnseen(String reason) {
        unseen = reason;
    }

    /** Tells live listeners of a gap, if anything has run unobserved. */
    void reportUnseen(Inventory inventory, Backlog backlog) {
        List<TableName> observed = inventory.tables().keySet().stream()
                .filter(table -> engine.selection().observes(table, inventory.naming()))
                .toList();
        String reason = unseen;
        if (reason != null && !observed.isEmpty()) {
            unseen = null;
            backlog.addToMemory(Chunk.ofGap(new LogPosition(0, 0, 0), observed, reason));
        }
    }
}
