package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.replica.connection.Source;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.replica.connection.TargetCursor;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.support.Deadline;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * A replica's work over one connection to its target.
 *
 * <p>A table's changes are replayed only while it is, on both sides, as it was when it was last resynced. After anything
 * else it is resynced again, and its older changes are passed over. In the same transaction the other tables get their
 * changes up to the moment of the snapshot, so that one cursor serves all.
 */
final class ReplicaSession implements AutoCloseable {
    private static final Log LOG = LogFactory.getLog(ReplicaSession.class);
    private static final Duration RESYNC_TIMEOUT = Duration.ofMinutes(30);
    private static final int REST_PER_WORK = 10;

    private final ReplicaSpec spec;
    private final Source source;
    private final Target target;
    private final int batchSize;
    private final AtomicReference<@Nullable ResyncBackOff> futile;
    private final SchemaCheck schemaCheck;
    private final WithheldColumns withheld;
    private final ExclusionCheck exclusionCheck;
    private final Ownership ownership;
    private final TargetCursor targetCursor;

    private SchemaCheck.@Nullable SchemaMatch fit;
    private TargetCursor.@Nullable Cursor cursor;

    /** Whether the log goes on from the target's cursor. */
    private boolean continuous;

    /** It has a transaction open on the target. */
    private @Nullable Applier open;

    /** A resync that ended in a pause. While the schemas stay as they are, it is not worth trying again so soon. */
    record ResyncBackOff(
            RestartOrPause pause, List<Layout> layouts, SchemaCheck.Fingerprint fingerprint, Deadline until) {
        boolean holdsFor(SchemaCheck.SchemaMatch fit) {
            return !until.hasPassed() && layouts.equals(fit.layouts()) && fingerprint.equals(fit.fingerprint());
        }
    }

    /** {@code futile} outlives the session, which a pause ends. */
    ReplicaSession(
            ReplicaSpec spec,
            Source source,
            Target target,
            Settings settings,
            WithheldColumns withheld,
            AtomicReference<@Nullable ResyncBackOff> futile)
            throws SQLException {
        this.futile = futile;
        this.withheld = withheld;
        this.spec = spec;
        this.source = source;
        this.target = target;
        this.batchSize = settings.delivery().maxBatchSize();
        this.schemaCheck = new SchemaCheck(spec, source, target, settings.prefix());
        this.exclusionCheck = new ExclusionCheck(spec, source.storage());
        this.ownership = new Ownership(spec, source, target, settings.prefix());
        this.targetCursor = new TargetCursor(target, settings.prefix(), ownership.replica());
    }

    boolean isWithinTransaction() {
        return open != null;
    }

    boolean isTargetReplaced() {
        return target.isReplaced();
    }

    /** Looks at both sides, and has the run go on from the target's cursor or with a snapshot. */
    void inspect(List<Layout> layouts, SinkContext session) throws SQLException, IOException {
        boolean refitted = check(layouts, session);
        SchemaCheck.SchemaMatch present = requireNonNull(fit);
        ownership.requireNoCycle(present.writers());
        TargetCursor.Cursor stored = targetCursor.read();
        boolean resuming = !Objects.equals(stored, cursor);
        cursor = stored;
        continuous = stored != null && (resuming ? resume(stored, session) : continuous);
        if (session.stale().all()) {
            return;
        }
        if (stored == null || !continuous) {
            announce(stored == null ? "the target has no cursor" : "the source was restored");
            session.markStale(StaleTables.ALL);
        } else if (refitted || resuming) {
            followSchemas(present, session);
        } else if (!stored.bookmark().position().covers(session.bookmark().position())) {
            // It has passed only other tables' transactions, which the log will not keep for ever.
            save(session.bookmark(), present);
        }
        warnOfDroppedTables(session);
    }

    /** Their rows stay: a table may be gone for only a step of a migration, and the target's own may refer to them. */
    private void warnOfDroppedTables(SinkContext session) throws SQLException {
        List<TableName> left = ownership.leftBehind(requireNonNull(fit).targetTables(), session.selection());
        session.warning()
                .set(
                        left.isEmpty()
                                ? null
                                : "the target still has rows in " + left
                                        + ", which the source has dropped or renamed. Do the same in the target, or delete those rows.");
    }

    /** False if the schemas fit as they did. */
    private boolean refit(List<Layout> layouts) throws SQLException {
        SchemaCheck.SchemaMatch known = fit;
        if (known != null && known.layouts().equals(layouts) && schemaCheck.holds(known)) {
            return false;
        }
        SchemaCheck.SchemaMatch found = schemaCheck.fit(layouts);
        // Only now: Flyway refuses its first migration in a schema that has any table.
        boolean created = targetCursor.create();
        fit = ownership.create() || created ? schemaCheck.fit(layouts) : found;
        return true;
    }

    /** Pauses unless the schemas and the exclusions fit. False if the schemas fit as they did. */
    private boolean check(List<Layout> layouts, SinkContext session) throws SQLException {
        Map<TableName, Set<ExcludedColumn>> columns = withheld.follow(session);
        boolean refitted = refit(layouts);
        SchemaCheck.SchemaMatch present = requireNonNull(fit);
        schemaCheck.requireLogged(present, session.selection());
        exclusionCheck.requireNoLeak(columns, present.writers());
        return refitted;
    }

    private boolean resume(TargetCursor.Cursor stored, SinkContext session) throws SQLException {
        ChangeLog log = source.storage().log();
        LogPosition position = stored.bookmark().position();
        LogPosition head = log.head();
        String fingerprint = log.fingerprint(position.transaction());
        if (head.covers(position) && (fingerprint.isEmpty() || fingerprint.equals(stored.fingerprint()))) {
            session.moveTo(stored.bookmark());
            return true;
        }
        // A source that has noticed a restore has left the epoch of the replica's row. One that has not is still in it.
        if (head.epoch() == position.epoch()
                || (head.epoch() == session.bookmark().position().epoch()
                        && !session.stale().all())) {
            LOG.warn(
                    "Replica \"" + spec.name()
                            + "\" has had changes that its source no longer has. So the source was restored, and every listener meets a gap.");
            log.renewEpoch(head.epoch());
            throw RestartOrPause.restart();
        }
        return false;
    }

    private void followSchemas(SchemaCheck.SchemaMatch present, SinkContext session) throws SQLException, IOException {
        Map<TableName, String> recorded = ownership.shapes();
        ResyncScope altered = altered(present, recorded);
        if (!altered.tables().isEmpty()) {
            announce("a schema or a setting has changed");
            resync(present, altered, null, session);
        } else if (hasNewShape(present) || recorded.isEmpty()) {
            begin(present);
            acquire(present);
            commit(session.bookmark(), present, session);
        }
    }

    private ResyncScope altered(SchemaCheck.SchemaMatch present, Map<TableName, String> recorded) throws SQLException {
        ResyncScope scope = new ResyncScope(present);
        scope.addAltered(
                target,
                targetCursor.table(),
                recorded,
                writer -> schemaCheck.shape(present, writer),
                hasNewShape(present));
        return scope;
    }

    private boolean hasNewShape(SchemaCheck.SchemaMatch present) {
        return cursor == null || !cursor.shape().equals(schemaCheck.shape(present));
    }

    /** Writes chunks, and commits if the last ends its transaction. False if it resynced instead, which passes them all. */
    boolean apply(List<Chunk> chunks, SinkContext session) throws SQLException, IOException {
        SchemaCheck.SchemaMatch present = requireNonNull(fit);
        LogPosition end = LogPosition.after(chunks.get(chunks.size() - 1));
        try {
            if (open == null) {
                begin(present);
                open = new Applier(target, present, Set.of());
            }
            Applier applier = open;
            applier.apply(chunks);
            if (end.ordinal() == LogPosition.END) {
                applier.settle();
                applier.finish();
                commit(new Bookmark(end, session.bookmark().seen()), present, session);
                session.advance(end);
            }
            return true;
        } catch (CannotApplyException cannotApply) {
            // The source may have corrected the row by now, and the obstacle may be a row that it does not have.
            resync(cannotApply, session);
        } catch (SQLException failure) {
            resync(asRefusal(failure), session);
        }
        return false;
    }

    private CannotApplyException asRefusal(SQLException failure) throws SQLException {
        if (!target.dialect().isRefusal(failure)) {
            throw failure;
        }
        return new CannotApplyException("the target refused a change (" + DataSources.describe(failure) + ")");
    }

    /** Gives up the open transaction, and resyncs the tables concerned instead. */
    void resync(CannotApplyException cause, SinkContext session) throws SQLException, IOException {
        announce(cause.reason());
        open = null;
        target.rollBack();
        List<Layout> layouts = source.storage().snapshots().layouts(session.selection());
        if (layouts.isEmpty()) {
            throw RestartOrPause.restart();
        }
        check(layouts, session);
        resync(cause.tables(), cause, session);
    }

    /** Resyncs these tables of the source, or with none all. It must follow {@link #inspect}. */
    void resync(Set<TableName> tables, @Nullable CannotApplyException cause, SinkContext session)
            throws SQLException, IOException {
        SchemaCheck.SchemaMatch present = requireNonNull(fit);
        boolean whole = tables.isEmpty() || !continuous;
        ResyncScope scope = whole ? new ResyncScope(present) : altered(present, ownership.shapes());
        scope.add(whole ? present.sourceTables() : tables);
        resync(present, scope, cause, session);
    }

    private void resync(
            SchemaCheck.SchemaMatch present,
            ResyncScope scope,
            @Nullable CannotApplyException cause,
            SinkContext session)
            throws SQLException, IOException {
        ResyncBackOff last = futile.get();
        if (last != null && last.holdsFor(present)) {
            throw last.pause();
        }
        // A table that is not this replica's should not cost a reading of all rows each time.
        begin(present);
        acquire(present);
        target.rollBack();
        scope.add(session.stale().named());
        LogScan pending = new LogScan(source.storage().log(), session.selection(), batchSize);
        if (!scope.isWhole()) {
            pending.read(session.bookmark(), chunks -> {
                session.check();
                scope.addObstructed(chunks);
            });
        }
        boolean whole = scope.isWhole();
        CannotApplyException failure = copy(present, scope, pending, session);
        if (failure != null && !whole && !(failure.isInValue() && scope.tables().containsAll(failure.tables()))) {
            scope.addAll();
            failure = copy(present, scope, pending, session);
        }
        if (failure != null) {
            boolean sameTable =
                    cause != null && cause.position() != null && cause.tables().equals(failure.tables());
            throw new CannotApplyException(failure.reason()
                    + (sameTable
                            ? " The change at position " + requireNonNull(cause).position() + " was the first to fail."
                            : " It failed in a resync at position "
                                    + source.storage().log().head().position() + "."));
        }
    }

    /** Returns why it could not, with everything undone. */
    private @Nullable CannotApplyException copy(
            SchemaCheck.SchemaMatch present, ResyncScope scope, LogScan pending, SinkContext session)
            throws SQLException, IOException {
        List<TableName> tables =
                scope.writers().stream().map(TableWriter::source).toList();
        long started = System.nanoTime();
        try (SnapshotFile snapshot = source.snapshot(tables, session.selection(), batchSize)) {
            target.timeout(RESYNC_TIMEOUT);
            begin(present);
            if (!source.storage().snapshots().layouts(session.selection()).equals(present.layouts())) {
                throw RestartOrPause.restart();
            }
            withheld.follow(session);
            acquire(present);
            Applier applier = new Applier(target, present, scope.tables());
            if (!scope.isWhole()) {
                pending.readUpTo(session.bookmark(), snapshot.bookmark(), chunks -> {
                    session.check();
                    applier.apply(scope.changesToOthers(chunks));
                });
            }
            long corrected = new Resynchronizer(target, present, scope.writers(), applier, session).resync(snapshot);
            commit(snapshot.bookmark(), present, session);
            continuous = true;
            session.repaired(snapshot.bookmark(), StaleTables.NONE);
            report(scope, tables, corrected);
            return null;
        } catch (RestartOrPause interruption) {
            if (interruption.getMessage() != null) {
                Duration rest = Duration.ofNanos(System.nanoTime() - started).multipliedBy(REST_PER_WORK);
                futile.set(new ResyncBackOff(
                        interruption, present.layouts(), present.fingerprint(), Deadline.after(rest)));
            }
            throw interruption;
        } catch (CannotApplyException failure) {
            Cleanup.toRecoverFrom(failure, target::rollBack);
            return failure;
        } catch (SQLException failure) {
            CannotApplyException refusal = asRefusal(failure);
            Cleanup.toRecoverFrom(failure, target::rollBack);
            return refusal;
        }
    }

    private void announce(String reason) {
        LOG.info("Replica \"" + spec.name() + "\" resyncs, because " + StringUtils.trimTrailingCharacter(reason, '.')
                + ".");
    }

    private void report(ResyncScope scope, List<TableName> tables, long corrected) {
        LOG.info("Replica \"" + spec.name() + "\" has resynced " + tables + ". Rows corrected: " + corrected + ".");
        List<String> barred = scope.writers().stream()
                .flatMap(writer -> writer.mapping().table().sequences().stream()
                        .filter(sequence ->
                                !sequence.mayAdvance() && writer.mapping().indexOf(sequence.column()) >= 0))
                .map(TargetTable.Sequence::name)
                .toList();
        if (!barred.isEmpty()) {
            LOG.warn("Replica \"" + spec.name() + "\" may not advance the target's sequences " + barred
                    + ". Grant its role SELECT and UPDATE on them if the target is ever to take writes.");
        }
    }

    private void begin(SchemaCheck.SchemaMatch present) throws SQLException {
        target.begin(present.targetTables());
        if (!schemaCheck.holds(present)) {
            throw RestartOrPause.restart();
        }
    }

    private void acquire(SchemaCheck.SchemaMatch present) throws SQLException {
        ownership.acquire(present.writers(), writer -> schemaCheck.shape(present, writer));
    }

    private void commit(Bookmark bookmark, SchemaCheck.SchemaMatch present, SinkContext session) throws SQLException {
        session.check();
        TargetCursor.Cursor next = move(bookmark, present);
        target.commit();
        cursor = next;
        open = null;
    }

    private void save(Bookmark bookmark, SchemaCheck.SchemaMatch present) throws SQLException {
        cursor = move(bookmark, present);
    }

    private TargetCursor.Cursor move(Bookmark bookmark, SchemaCheck.SchemaMatch present) throws SQLException {
        TargetCursor.Cursor next = new TargetCursor.Cursor(
                bookmark,
                source.storage().log().fingerprint(bookmark.position().transaction()),
                schemaCheck.shape(present));
        targetCursor.move(cursor, next);
        return next;
    }

    @Override
    public void close() {
        target.close();
    }
}
