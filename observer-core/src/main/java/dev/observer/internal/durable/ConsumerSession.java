package dev.observer.internal.durable;

import dev.observer.DurableConsumers;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.SnapshotCursor;
import dev.observer.internal.state.StaleTables;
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
final class ConsumerSession implements ListenerContext {

    private static final Log LOG = LogFactory.getLog(ConsumerSession.class);
    private static final Duration BETWEEN_SAVES = Duration.ofMillis(100);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);

    private final ConsumerRunner runner;
    private final Storage storage;
    private volatile ConsumerRecord record;

    /** What it last saved by itself. */
    private ConsumerRecord saved;

    /** That, or what it has since left to the {@link CursorWriter}. */
    private ConsumerRecord offered;

    /** The end of the last chunk that the sink was given. */
    private @Nullable LogPosition given;

    private Deadline nextSave = Deadline.after(Duration.ZERO);

    /** When the row that it last went by was asked for. The first check is due at once. */
    private long checkedAt = System.nanoTime() - BETWEEN_CHECKS.toNanos();

    private long checkedPokes;
    private final Warning warning;
    private @Nullable Deadline nextTurn;
    private @Nullable ReadAhead feed;
    private volatile boolean heldUp;
    private volatile @Nullable SnapshotSteps steps;
    private long checkedEpoch;

    private final FailingEvents failing;
    private final FeedbackLoops loops;

    ConsumerSession(ConsumerRunner runner, Storage storage, ConsumerRecord record) throws SQLException {
        this.failing = new FailingEvents(storage.failures(record.name()));

        this.loops = new FeedbackLoops(record.name());
        this.runner = runner;
        this.storage = storage;
        this.record = record;
        this.saved = record;
        this.offered = record;
        this.warning = new Warning(storage.consumers(), record);
    }

    @Override
    public ListenerContext forListener() {
        return this;
    }

    @Override
    public Storage storage() {
        return storage;
    }

    @Override
    public Selection selection() {
        return runner.selection();
    }

    @Override
    public Bookmark bookmark() {
        return record.bookmark();
    }

    @Override
    public StaleTables stale() {
        return record.stale();
    }

    @Override
    public ConsumerRecord record() {
        return record;
    }

    @Override
    public void advance(LogPosition position) throws SQLException {
        record = recordAt(position);
        handled(position);
        save(false);
    }

    @Override
    public void checkpoint(LogPosition position) {
        record = recordAt(position);
    }

    /** The record once all up to this place, of the log or of a snapshot, has been handled. */
    private ConsumerRecord recordAt(LogPosition position) {
        SnapshotSteps sending = steps;
        return sending != null && sending.epoch() == position.epoch()
                ? sending.after(position, record)
                : record.at(position);
    }

    @Override
    public void sending(@Nullable SnapshotSteps next) {
        steps = next;
        forgetFeed();
    }

    @Override
    public void attempting(List<Chunk> chunks) {
        SnapshotSteps sending = steps;
        if (sending != null) {
            chunks.forEach(chunk -> sending.attempting(LogPosition.after(chunk)));
        }
    }

    @Override
    public void moveSnapshot(SnapshotCursor next) {
        record = record.with(next);
    }

    @Override
    public void saveSnapshot(SnapshotCursor next) throws SQLException {
        ConsumerRecord moved = record.with(next);
        if (!storage.state().write(connection -> storage.consumers().saveStep(connection, moved))) {
            throw RestartOrPause.restart();
        }
        record = moved;
    }

    @Override
    public void awaitLiveListeners(LogPosition position) throws SQLException {
        heldUp = true;
        try {
            runner.shared().liveFirst().await(position, this);
        } finally {
            heldUp = false;
        }
    }

    boolean isHeldUp() {
        return heldUp;
    }

    /** Takes a wait for live listeners out of its status. */
    void endWait() throws SQLException {
        if (LiveListenersFirst.isReportedIn(record)) {
            record = record.in(DurableConsumers.State.ACTIVE, null);
            save(true);
        }
    }

    @Override
    public boolean mayCall() {
        return runner.mayRun();
    }

    @Override
    public void handled(LogPosition position) throws SQLException {
        failing.handled(position);
        recovered();
    }

    @Override
    public FeedbackLoops loops() {
        return loops;
    }

    @Override
    public FailingEvents failing() {
        return failing;
    }

    @Override
    public Calls.Call beginCall() {
        return runner.timer().begin();
    }

    @Override
    public void proceed(Calls.Call call) {
        call.progress();
        if (runner.isCutOff()) {
            throw RestartOrPause.restart();
        }
    }

    @Override
    public void moveTo(Bookmark bookmark) {
        record = record.at(bookmark, stale());
        forgetFeed();
    }

    @Override
    public void turnAgainWithin(Duration time) {
        nextTurn = Deadline.after(time);
    }

    /** How long it may idle, given the usual time. */
    Deadline idleUntil(Deadline defaultDeadline) {
        Deadline asked = nextTurn;
        nextTurn = null;
        return asked != null && asked.nanosLeft() < defaultDeadline.nanosLeft() ? asked : defaultDeadline;
    }

    @Override
    public void countFailure() {
        runner.statistics().countFailure();
    }

    @Override
    public void markStale(StaleTables more) {
        record = record.at(record.bookmark(), stale().plus(more));
    }

    @Override
    public void repaired(Bookmark bookmark, StaleTables left) throws SQLException {
        record = record.at(bookmark, left);
        forgetFeed();
        recovered();
        save(true);
    }

    @Override
    public void checkNow() throws SQLException {
        checkAfter(System.nanoTime());
    }

    @Override
    public void check() throws SQLException {
        checkAfter(System.nanoTime() - BETWEEN_CHECKS.toNanos());
    }

    /** Goes by the consumer's row as it was at some time after this moment of {@link System#nanoTime()}. */
    private void checkAfter(long moment) throws SQLException {
        if (!runner.mayRun()) {
            throw RestartOrPause.restart();
        }
        long pokes = runner.pokes();
        if (checkedAt - moment <= 0 || checkedPokes != pokes) {
            long after = checkedPokes != pokes ? System.nanoTime() : moment;
            ConsumerRows.Reading reading = runner.registration().readingAfter(after);
            if (!runner.registration().isValid(record, reading)) {
                throw RestartOrPause.restart();
            }
            checkedAt = reading.askedAt();
            checkedPokes = pokes;
        }
    }

    @Override
    public void saveIn(Connection connection, @Nullable LogPosition position) throws SQLException {
        ConsumerRecord moved = position == null ? record : recordAt(position);
        if (moved.step() > record.step()
                ? !storage.consumers().saveStep(connection, moved)
                : !storage.consumers().save(connection, moved, position != null)) {
            throw RestartOrPause.restart();
        }
    }

    @Override
    public void park(Chunk chunk, String error, @Nullable LogPosition after) throws SQLException {
        ConsumerRecord moved = after == null ? record : recordAt(after);
        // It waits for the write, since the cursor must not move on if that fails.
        if (!storage.deadLetters(moved.name()).park(chunk, error, moved)) {
            throw RestartOrPause.restart();
        }
    }

    @Override
    public void pauseAfter(LogPosition position, String reason) throws SQLException {
        LOG.error("Durable consumer \"" + record.name() + "\" is paused: " + reason);
        failing.handled(position);
        record = record.at(position).pausedAtGap(reason);
        save(true);
    }

    @Override
    public Warning warning() {
        return warning;
    }

    @Override
    public void report(DurableConsumers.State state, @Nullable String reason) throws SQLException {
        record = record.in(state, reason);
        save(true);
    }

    @Override
    public void recovered() {
        if (record.state() != DurableConsumers.State.ACTIVE && !record.awaitsOperator()) {
            LOG.info("Durable consumer \"" + record.name() + "\" goes on.");
            record = record.in(DurableConsumers.State.ACTIVE, null);
        }
    }

    @Override
    public void pause(Duration time) throws SQLException {
        Deadline deadline = Deadline.after(time);
        while (!deadline.hasPassed()) {
            check();
            runner.rest(deadline);
        }
    }

    @Override
    public boolean pauseUnlessSkipped(Chunk chunk, Duration time) throws SQLException {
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

    @Override
    public void save(boolean now) throws SQLException {
        ConsumerRecord current = record;
        CursorWriter cursors = runner.shared().cursors();
        if (current.equals(saved) && current.equals(offered)) {
            return;
        }
        boolean alone = now || cursors.takeFailure(current.name());
        if (!alone && current.isFurtherOnly(saved)) {
            if (!current.equals(offered)) {
                cursors.offer(current, given != null && !offered.position().covers(given));
                offered = current;
            }
        } else if (alone || nextSave.hasPassed()) {
            cursors.withdraw(current.name());
            storage.consumers().saveLater(current);
            saved = current;
            offered = current;
            nextSave = Deadline.after(BETWEEN_SAVES);
        }
    }

    /** Reads a page, and hands what lies after the cursor to the sink. True if that was the end of the log. */
    boolean readOn() throws Exception {
        LogFeed.Page page = nextPage();
        return handOver(page, chunks -> chunks) && page.atEnd() && stale().isEmpty();
    }

    @Override
    public boolean readUpTo(LogPosition end, Filter filter) throws Exception {
        for (boolean there = record.position().covers(end); !there; ) {
            check();
            LogFeed.Page page = nextPage().upTo(end);
            if (!handOver(page, filter) || page.head().epoch() != end.epoch()) {
                forgetFeed();
                return false;
            }
            there = page.reached() != null && page.reached().covers(end);
        }
        forgetFeed();
        runner.sink().drain();
        return record.position().equals(end);
    }

    private LogFeed.Page nextPage() throws SQLException {
        if (feed == null) {
            feed = runner.openFeed(runner.sink().readFrom(record.bookmark()));
        }
        LogFeed.Page page = feed.next();
        if (page.head().epoch() != record.position().epoch()) {
            // The consumer's row may have gone with the old log, and must be back before the cursor moves.
            checkNow();
            if (checkedEpoch != page.head().epoch()) {
                // After a restore each table logs a gap as its triggers are repaired, and those should be one with the
                // epoch's.
                storage.snapshots().checkSchema();
                storage.log().head();
                checkedEpoch = page.head().epoch();
                forgetFeed();
                return nextPage();
            }
        }
        return page;
    }

    /** False if the sink has stopped short of the page's end. */
    private boolean handOver(LogFeed.Page page, Filter filter) throws Exception {
        Sink sink = runner.sink();
        List<Chunk> chunks = filter.apply(sink.concerning(
                stale().without(runner.registration().withoutHandled(page.chunks(), record.position()))));
        if (!chunks.isEmpty()) {
            // So nothing is delivered that was committed after a pause.
            checkAfter(page.readAt());
            given = LogPosition.after(chunks.get(chunks.size() - 1));
            try (Calls.Call ignored = sink.timesItsCalls() ? null : beginCall()) {
                sink.accept(chunks, this);
            }
        }
        if (!record.followsLog() || record.awaitsOperator()) {
            forgetFeed();
            return false;
        }
        if (page.reached() != null && !record.position().covers(page.reached())) {
            sink.reached(page.reached(), this);
        }
        return true;
    }

    void forgetFeed() {
        if (feed != null) {
            feed.close();
        }
        feed = null;
    }
}
