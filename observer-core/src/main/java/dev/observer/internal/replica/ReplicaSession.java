package dev.observer.internal.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.durable.ConsumerSession;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.Layout;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * A replica's work over one connection to its target.
 *
 * <p>Changes are replayed only while both schemas are as they were when the tables were last resynced. After anything
 * else the tables are resynced again, and the older changes are passed over.
 */
final class ReplicaSession implements AutoCloseable {
    private static final Log LOG = LogFactory.getLog(ReplicaSession.class);
    private static final Duration RESYNC_TIMEOUT = Duration.ofMinutes(30);

    private final ReplicaSpec spec;
    private final Source source;
    private final Target target;
    private final SchemaCheck schemaCheck;
    private final Ownership ownership;
    private final TargetCursor targetCursor;
    private SchemaCheck.@Nullable Fit fit;
    private TargetCursor.@Nullable Cursor cursor;
    /** It has a transaction open on the target. */
    private @Nullable Applier open;

    ReplicaSession(ReplicaSpec spec, Source source, Target target, String prefix) throws SQLException {
        this.spec = spec;
        this.source = source;
        this.target = target;
        this.schemaCheck = new SchemaCheck(spec, source, target);
        this.ownership = new Ownership(spec, source, target, prefix);
        this.targetCursor = new TargetCursor(target, prefix, ownership.replica());
    }

    boolean isWithinTransaction() {
        return open != null;
    }

    /** Looks at both sides, and has the run go on from the target's cursor or with a snapshot. */
    void inspect(List<Layout> layouts, ConsumerSession run) throws SQLException {
        SchemaCheck.Fit known = fit;
        SchemaCheck.Fit present =
                known != null && known.layouts().equals(layouts) && schemaCheck.holds(known) ? known : fitAnew(layouts);
        ownership.requireNoCycle(present.writers());
        TargetCursor.Cursor stored = targetCursor.read();
        boolean resuming = !Objects.equals(stored, cursor);
        cursor = stored;
        if (run.isSnapshotDue()) {
            return;
        }
        if (stored == null || !stored.shape().equals(shape(present))) {
            resync(stored == null ? "the target has no cursor" : "a schema or a setting has changed", run);
        } else if (resuming) {
            resume(stored, run);
        } else if (!stored.bookmark().place().covers(run.bookmark().place())) {
            // It has passed only other tables' transactions, which the log will not keep for ever.
            save(run.bookmark(), present);
        }
    }

    private SchemaCheck.Fit fitAnew(List<Layout> layouts) throws SQLException {
        SchemaCheck.Fit found = schemaCheck.fit(layouts);
        // Only now: Flyway refuses its first migration in a schema that has any table.
        boolean created = targetCursor.create();
        fit = ownership.create() || created ? schemaCheck.fit(layouts) : found;
        return fit;
    }

    private void resume(TargetCursor.Cursor stored, ConsumerSession run) throws SQLException {
        LogPosition place = stored.bookmark().place();
        String fingerprint = source.storage().log().fingerprint(place.transaction());
        if (source.storage().log().head().covers(place)
                && (fingerprint.isEmpty() || fingerprint.equals(stored.fingerprint()))) {
            run.moveTo(stored.bookmark());
        } else {
            resync("the source was restored", run);
        }
    }

    /** Writes chunks, and commits if the last ends its transaction. */
    void apply(List<Chunk> chunks, ConsumerSession run) throws SQLException {
        SchemaCheck.Fit present = requireNonNull(fit);
        LogPosition end = LogPosition.after(chunks.get(chunks.size() - 1));
        try {
            Applier applier = open != null ? open : begin(present);
            applier.apply(chunks);
            if (end.ordinal() == LogPosition.END) {
                applier.finish();
                commit(new Bookmark(end, run.bookmark().seen()), present, run);
                run.advance(end);
            }
        } catch (CannotApplyException cannotApply) {
            resync(String.valueOf(cannotApply.getMessage()), run);
        } catch (SQLException failure) {
            if (!target.dialect().isRefusal(failure)) {
                throw failure;
            }
            // The source may have corrected the row by now, and the obstacle may be a row that it does not have.
            resync("the target refused a change (" + DataSources.describe(failure) + ")", run);
        }
    }

    private Applier begin(SchemaCheck.Fit present) throws SQLException {
        target.begin(present.targetTables());
        Applier applier = new Applier(target, present.writers(), false);
        open = applier;
        if (!schemaCheck.holds(present)) {
            throw new CannotApplyException("the target's schema has changed");
        }
        return applier;
    }

    /** Gives up the open transaction, and has the tables resynced instead. */
    void resync(String reason, ConsumerSession run) throws SQLException {
        LOG.info("Replica \"" + spec.name() + "\" resyncs its tables with the source, because " + reason + ".");
        if (open != null) {
            open = null;
            target.end(false);
        }
        fit = null;
        run.requestSnapshot();
    }

    /** It must follow {@link #inspect}. If a schema changes meanwhile, the snapshot stays due. */
    void snapshot(ConsumerSession run, int batchSize) throws SQLException, IOException {
        SchemaCheck.Fit present = requireNonNull(fit);
        // A refusal should not cost a reading of all rows each time.
        target.begin(present.targetTables());
        ownership.acquire(present.writers());
        target.end(false);
        try (SnapshotFile snapshotFile = run.snapshotFile(
                present.writers().stream()
                        .map(writer -> writer.mapping().layout().table())
                        .toList(),
                batchSize)) {
            target.timeout(RESYNC_TIMEOUT);
            target.begin(present.targetTables());
            if (!schemaCheck.holds(present)
                    || !source.storage().snapshots().layouts(run.selection()).equals(present.layouts())) {
                target.end(false);
                return;
            }
            ownership.acquire(present.writers());
            new Resynchronizer(target, present.writers(), run).resync(snapshotFile);
            commit(snapshotFile.bookmark(), present, run);
            run.finishSnapshot(snapshotFile.bookmark());
        }
    }

    private void commit(Bookmark bookmark, SchemaCheck.Fit present, ConsumerSession run) throws SQLException {
        run.check();
        save(bookmark, present);
        target.end(true);
        open = null;
    }

    private void save(Bookmark bookmark, SchemaCheck.Fit present) throws SQLException {
        TargetCursor.Cursor next = new TargetCursor.Cursor(
                bookmark, source.storage().log().fingerprint(bookmark.place().transaction()), shape(present));
        targetCursor.move(cursor, next);
        cursor = next;
    }

    private String shape(SchemaCheck.Fit present) {
        List<String> tables = present.layouts().stream()
                .map(layout -> layout.table() + " " + layout.columns() + " " + layout.key())
                .sorted()
                .toList();
        return DigestUtils.md5DigestAsHex(List.of(present.fingerprint(), tables, spec.sourceId(), spec.sourceColumn())
                .toString()
                .getBytes(UTF_8));
    }

    @Override
    public void close() {
        target.close();
    }
}
