package dev.observer.internal.durable;

import dev.observer.DurableConsumers;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One stretch of a consumer on this instance, under one token. It keeps the cursor, and saves it now and then. */
public final class ConsumerSession {

    private static final Log LOG = LogFactory.getLog(ConsumerSession.class);
    private static final Duration BETWEEN_SAVES = Duration.ofMillis(100);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);

    private final ConsumerRunner runner;
    private final Storage storage;
    private volatile ConsumerRecord record;
    private ConsumerRecord saved;
    private Deadline nextSave = Deadline.after(Duration.ZERO);
    private Deadline nextCheck = Deadline.after(BETWEEN_CHECKS);
    private long checkedAt;
    private @Nullable String warning;
    private @Nullable Deadline nextTurn;
    private @Nullable ReadAhead feed;

    private final FailingEvents failing;
    private final FeedbackLoops loops;
    private final PartialSnapshot partialSnapshot;

    ConsumerSession(ConsumerRunner runner, Storage storage, ConsumerRecord record) throws SQLException {
        this.failing = new FailingEvents(storage.state(), record.name());
        this.partialSnapshot = new PartialSnapshot(storage, record.name());
        this.loops = new FeedbackLoops(record.name());
        this.runner = runner;
        this.storage = storage;
        this.record = record;
        this.saved = record;
        this.warning = record.state() == DurableConsumers.State.ACTIVE ? record.reason() : null;
    }

    public Storage storage() {
        return storage;
    }

    public Selection selection() {
        return runner.selection();
    }

    public Bookmark bookmark() {
        return record.bookmark();
    }

    public boolean isSnapshotDue() {
        return record.snapshotDue();
    }

    ConsumerRecord record() {
        return record;
    }

    public SnapshotFile snapshotFile(List<TableName> tables, int maxRows) throws SQLException {
        return new SnapshotFile(storage.snapshots(), tables, selection(), maxRows);
    }

    /** All up to here has been handled. */
    public void advance(LogPosition position) throws SQLException {
        record = record.at(position);
        handled(position);
        save(false);
    }

    /** As {@link #advance}, though something after it may be failing. */
    void checkpoint(LogPosition position) {
        record = record.at(position);
    }

    /** Whether a call may begin. Any thread may ask. */
    public boolean mayCall() {
        return runner.mayRun();
    }

    /** Nothing up to this place, of the log or of a snapshot, is failing any more. */
    void handled(LogPosition position) throws SQLException {
        failing.handled(position);
        recovered();
    }

    FeedbackLoops loops() {
        return loops;
    }

    FailingEvents failing() {
        return failing;
    }

    /** The tables of which an operator has asked for a snapshot. {@link #finishSnapshot} counts that request as met. */
    public List<TableName> requestedTables() throws SQLException {
        return partialSnapshot.isDue() ? partialSnapshot.tables(selection()) : List.of();
    }

    PartialSnapshot partialSnapshot() {
        return partialSnapshot;
    }

    /** Notes a call of the listener on this thread, until it is closed. Any number may be open at once. */
    public Calls.Call beginCall() {
        return runner.timer().begin();
    }

    /** Comes before each method within a call. It ends the run if a shutdown has timed out. Any thread may call it. */
    public void proceed(Calls.Call call) {
        call.progress();
        if (runner.isCutOff()) {
            throw RestartOrPause.restart();
        }
    }

    /** Reads on from elsewhere, which may be an earlier place. */
    public void moveTo(Bookmark bookmark) {
        record = record.at(bookmark, record.snapshotDue());
        forgetFeed();
    }

    /** Has the sink prepared again this soon, even if the log has nothing new. */
    public void turnAgainWithin(Duration time) {
        nextTurn = Deadline.after(time);
    }

    /** How long it may idle, given the usual time. */
    Deadline idleUntil(Deadline defaultDeadline) {
        Deadline asked = nextTurn;
        nextTurn = null;
        return asked != null && asked.nanosLeft() < defaultDeadline.nanosLeft() ? asked : defaultDeadline;
    }

    public void countFailure() {
        runner.statistics().countFailure();
    }

    public void requestSnapshot() throws SQLException {
        record = record.at(record.bookmark(), true);
        save(true);
    }

    public void finishSnapshot(Bookmark bookmark) throws SQLException {
        record = record.at(bookmark, false);
        forgetFeed();
        recovered();
        save(true);
        partialSnapshot.finish();
    }

    /** As {@link #check}, but it surely asks the database. So what was read before it was not committed after a pause. */
    public void checkNow() throws SQLException {
        nextCheck = Deadline.after(Duration.ZERO);
        check();
    }

    /** Ends the run if it is stopping, has lost the consumer to another instance, or an operator has stepped in. */
    public void check() throws SQLException {
        if (!runner.mayRun()) {
            throw RestartOrPause.restart();
        }
        if (nextCheck.hasPassed() || checkedAt != runner.pokes()) {
            nextCheck = Deadline.after(BETWEEN_CHECKS);
            checkedAt = runner.pokes();
            if (!runner.registration().isValid(record.token())) {
                throw RestartOrPause.restart();
            }
        }
    }

    /** Saves the cursor in the caller's transaction. With no place it only makes sure that the token is still good. */
    void saveIn(Connection connection, @Nullable LogPosition position) throws SQLException {
        if (!storage.state()
                .consumers()
                .save(connection, position == null ? record : record.at(position), position != null)) {
            throw RestartOrPause.restart();
        }
    }

    /** Parks a chunk and moves the cursor past it, both or neither, so that it is never delivered from both places. */
    void park(Chunk chunk, String error, @Nullable LogPosition after) throws SQLException {
        ConsumerRecord moved = after == null ? record : record.at(after);
        // It waits for the write, since the cursor must not move on if that fails.
        boolean parked = storage.state().write(connection -> {
            ConsumerRecord stored = storage.state().consumers().find(connection, moved.name());
            if (stored == null || stored.token() != moved.token()) {
                return false;
            }
            storage.state().consumers().save(connection, moved, false);
            return storage.state().consumers().park(connection, moved.name(), chunk, error) > 0;
        });
        if (!parked) {
            throw RestartOrPause.restart();
        }
    }

    /** Stays paused after this place, until an operator retries. */
    void pauseAfter(LogPosition position, String reason) throws SQLException {
        LOG.error("Durable consumer \"" + record.name() + "\" is paused: " + reason);
        failing.handled(position);
        record = record.at(position).in(DurableConsumers.State.PAUSED, reason, true);
        save(true);
    }

    /** Goes on, and shows the reason until an operator retries. */
    void warn(String reason) throws SQLException {
        if (!reason.equals(warning)) {
            LOG.warn("Durable consumer \"" + record.name() + "\" goes on, but " + reason);
            warning = reason;
            report(DurableConsumers.State.ACTIVE, reason);
        }
    }

    void report(DurableConsumers.State state, String reason) throws SQLException {
        record = record.in(state, reason, false);
        save(true);
    }

    void recovered() {
        if (record.state() != DurableConsumers.State.ACTIVE && !record.awaitsOperator()) {
            LOG.info("Durable consumer \"" + record.name() + "\" goes on.");
            record = record.in(DurableConsumers.State.ACTIVE, warning, false);
        }
    }

    /** Waits, and lets {@code awaitDelivery} return meanwhile. */
    void pause(Duration time) throws SQLException {
        Deadline deadline = Deadline.after(time);
        while (!deadline.hasPassed()) {
            check();
            runner.rest(deadline);
        }
    }

    /** Waits before a failing chunk is tried again. False as soon as an operator wants it skipped. */
    boolean pauseUnlessSkipped(Chunk chunk, Duration time) throws SQLException {
        Deadline deadline = Deadline.after(time);
        while (!failing.isSkipped(chunk)) {
            if (deadline.hasPassed()) {
                return true;
            }
            check();
            runner.rest(deadline);
        }
        return false;
    }

    void save(boolean now) throws SQLException {
        ConsumerRecord current = record;
        if (!current.equals(saved) && (now || nextSave.hasPassed())) {
            storage.state()
                    .writeLater(
                            "cursor " + current.name(),
                            connection -> storage.state().consumers().save(connection, current, false));
            saved = current;
            nextSave = Deadline.after(BETWEEN_SAVES);
        }
    }

    /** Reads a page, and hands what lies after the cursor to the sink. True if that was the end of the log. */
    boolean readOn(Sink sink) throws Exception {
        if (feed == null) {
            Selection selection = selection();
            feed = new ReadAhead(new LogFeed(storage.log(), record.bookmark(), () -> selection, runner.maxBatchSize()));
        }
        LogFeed.Page page = feed.next();
        if (page.head().epoch() != record.position().epoch()) {
            // The consumer's row may have gone with the old log, and must be back before the cursor moves.
            checkNow();
        }
        List<Chunk> chunks = partialSnapshot.withoutReflected(page.chunks());
        if (partialSnapshot.isSpoiltBy(page.chunks())) {
            requestSnapshot();
        } else if (!chunks.isEmpty()) {
            checkNow();
            try (Calls.Call ignored = sink.timesItsCalls() ? null : beginCall()) {
                sink.accept(chunks, this);
            }
        }
        if (record.snapshotDue() || record.awaitsOperator()) {
            forgetFeed();
            return false;
        }
        if (page.reached() != null && !record.position().covers(page.reached())) {
            sink.reached(page.reached(), this);
        }
        if (partialSnapshot.isPassedAt(record.position())) {
            save(true);
            partialSnapshot.finish();
        }
        return page.atEnd();
    }

    void forgetFeed() {
        if (feed != null) {
            feed.close();
        }
        feed = null;
    }
}
