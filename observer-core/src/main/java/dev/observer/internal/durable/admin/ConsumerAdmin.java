package dev.observer.internal.durable.admin;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec.Kind;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.durable.ConsumerRunner;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.DeadLetters;
import dev.observer.internal.state.ListedLetters;
import dev.observer.internal.state.Storage;
import dev.observer.internal.state.StoredDeadLetter;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.util.Assert;

/** The operator's API. It works through the database, so it reaches a consumer on any instance. */
public final class ConsumerAdmin implements DurableConsumers {

    private static final Log LOG = LogFactory.getLog(ConsumerAdmin.class);

    private final SqlCall<Optional<Storage>> logs;
    private final Supplier<Events> events;
    private final Consumers local;
    private final Supplier<Selection> selection;
    private final Duration retention;
    private final LogTimes times;
    private final ConsumerStatuses statuses;

    public ConsumerAdmin(
            SqlCall<Optional<Storage>> logs,
            Supplier<Events> events,
            Consumers local,
            Supplier<Selection> selection,
            Function<List<TableFilter>, List<String>> unheard,
            Duration retention) {
        this.logs = logs;
        this.events = events;
        this.local = local;
        this.selection = selection;
        this.retention = retention;
        this.times = new LogTimes(selection);
        this.statuses = new ConsumerStatuses(local, times, unheard);
    }

    /** There is no such consumer or dead letter. */
    public static final class NotFoundException extends IllegalArgumentException {

        private static final long serialVersionUID = 1L;

        public NotFoundException(String message) {
            super(message);
        }

        public static NotFoundException ofConsumer(String name, List<String> known) {
            return new NotFoundException(
                    "There is no durable consumer \"" + name + "\"." + Suggestions.didYouMean(name, known));
        }
    }

    private record Parked(long id, List<DatabaseEvent> events, String error, Instant parkedAt) implements DeadLetter {}

    @Override
    public List<Status> list() {
        return list(ChangeLog::head);
    }

    /** For health, meters and the endpoint, which must answer while a relay is behind. What it has yet to store is not counted. */
    public List<Status> listWithoutWaiting() {
        return list(ChangeLog::storedHead);
    }

    private List<Status> list(SqlFunction<ChangeLog, LogPosition> head) {
        return ifLogExists(
                storage -> statuses.of(storage, statuses.records(storage), head.apply(storage.log())), List.of());
    }

    public List<String> names() {
        return ifLogExists(
                storage -> statuses.records(storage).stream()
                        .map(ConsumerRecord::name)
                        .toList(),
                List.of());
    }

    public Status status(String name) {
        return on(
                name,
                (storage, record) -> statuses.of(
                                storage, List.of(record), storage.log().storedHead())
                        .get(0));
    }

    /** How many transactions the stored log holds. */
    public long logSize() {
        return ifLogExists(
                storage -> {
                    ChangeLog.Bounds bounds = storage.log().bounds(0);
                    return bounds == null ? 0L : bounds.head() - bounds.prunedTo();
                },
                0L);
    }

    /** What {@link #skip} would park; the oldest, if there are several. */
    public Optional<Failing> failing(String name) {
        return on(
                name,
                (storage, record) -> failing(storage, record)
                        .map(letter -> new Failing(shown(letter), requireNonNull(letter.attempts()))));
    }

    /** An event in the shape that it would be parked in. */
    public record Failing(DeadLetter letter, StoredDeadLetter.Attempts attempts) {}

    private static Optional<StoredDeadLetter> failing(Storage storage, ConsumerRecord record) throws SQLException {
        return DeadLetters.of(storage, record.name()).failing(record);
    }

    @Override
    public List<DeadLetter> deadLetters(String name) {
        return deadLetters(name, 0, Integer.MAX_VALUE);
    }

    @Override
    public List<DeadLetter> deadLetters(String name, long afterId, int limit) {
        return ListedLetters.list((id, most) -> someDeadLetters(name, id, most), afterId, limit);
    }

    /** As many as one fetch holds, which for large ones is fewer than the limit. */
    public List<DeadLetter> someDeadLetters(String name, long afterId, int limit) {
        Assert.isTrue(limit > 0, "The limit must be 1 or more.");
        return on(
                name,
                (storage, record) -> DeadLetters.of(storage, name).page(afterId, limit).stream()
                        .map(this::shown)
                        .toList());
    }

    private DeadLetter shown(StoredDeadLetter letter) {
        Chunk chunk = letter.chunk();
        return new Parked(
                letter.id(),
                chunk.entries().stream()
                        .map(entry -> events.get().of(chunk, entry))
                        .toList(),
                letter.error(),
                letter.parkedAt());
    }

    @Override
    public void pause(String name) {
        act(name, "was paused", (storage, record) -> storage.controls().pause(name));
    }

    @Override
    public void resume(String name) {
        act(name, "was resumed", (storage, record) -> {
            savePauseAtGap(storage, name);
            return storage.controls().resume(name);
        });
    }

    /** This instance shows a pause a moment before it has saved it, and would otherwise meet the same gap again. */
    private void savePauseAtGap(Storage storage, String name) throws SQLException {
        Optional<ConsumerRecord> own =
                local.runner(name).flatMap(ConsumerRunner::record).filter(ConsumerRecord::awaitsOperator);
        if (own.isPresent()) {
            storage.consumers().save(own.get());
        }
    }

    @Override
    public void skip(String name) {
        act(name, "is to skip what it is failing on", (storage, record) -> {
            Assert.isTrue(
                    !Kind.REPLICA.reserves(name),
                    "A replica cannot skip a change, since it would differ from its source. Remove the cause that its status names, or use resnapshot.");
            Assert.isTrue(
                    failing(storage, record).isPresent(),
                    () -> "\"" + name + "\" is not failing on an event, so there is nothing to skip. It is "
                            + record.state() + (record.reason() == null ? "." : ": " + record.reason()));
            return DeadLetters.of(storage, name).skip(record);
        });
    }

    @Override
    public void retry(String name) {
        act(name, "is to try again, with all its dead letters", (storage, record) -> {
            savePauseAtGap(storage, name);
            return DeadLetters.of(storage, name).retryAll();
        });
    }

    @Override
    public void retry(String name, long id) {
        act(
                name,
                "is to retry dead letter " + id,
                (storage, record) ->
                        requireLetter(name, id, DeadLetters.of(storage, name).retry(id)));
    }

    @Override
    public void discard(String name, long id) {
        act(
                name,
                "had dead letter " + id + " discarded",
                (storage, record) ->
                        requireLetter(name, id, DeadLetters.of(storage, name).discard(id)));
    }

    private static boolean requireLetter(String name, long id, boolean found) {
        if (!found) {
            throw new NotFoundException(
                    "\"" + name + "\" has no dead letter " + id + ". It may have been retried or discarded already.");
        }
        return true;
    }

    @Override
    public void rewind(String name, Position after) {
        LogPosition position = LogPosition.of(after);
        act(name, "was rewound to position " + after, (storage, record) -> {
            requireOwnCursor(name);
            Assert.isTrue(
                    storage.log().head().covers(position),
                    () -> "Position " + after
                            + " is not in the present log. It may be a snapshot's, or older than a restore.");
            return storage.controls().resumeAfter(name, position);
        });
    }

    @Override
    public void rewind(String name, Instant from) {
        act(name, "was rewound to " + from, (storage, record) -> {
            requireOwnCursor(name);
            Assert.isTrue(
                    !Kind.INBOX.reserves(name),
                    "The inbox handles each message once, and cannot be rewound. Use retry for one that has failed.");
            Assert.isTrue(!from.isAfter(Instant.now()), () -> from + " is in the future. Check the time zone.");
            Assert.isTrue(
                    record.isAtCursor(),
                    () -> "\"" + name
                            + "\" has yet to finish a snapshot, or to be told of a gap. Rewind it after that.");
            LogPosition position = times.positionBefore(storage.log(), record, from, retention);
            return storage.controls().resumeAfter(name, position);
        });
    }

    private static void requireOwnCursor(String name) {
        Assert.isTrue(
                !Kind.REPLICA.reserves(name),
                "A replica keeps its cursor in its target, and cannot be rewound. Use resnapshot.");
    }

    @Override
    public void resnapshot(String name) {
        act(name, "is to be sent all rows again", (storage, record) -> {
            requireSnapshots(record);
            return storage.controls().resumeWithSnapshot(name);
        });
    }

    @Override
    public void resnapshot(String name, String... tables) {
        if (tables.length == 0) {
            resnapshot(name);
            return;
        }
        act(name, "is to be sent the rows of " + List.of(tables) + " again", (storage, record) -> {
            requireSnapshots(record);
            return storage.controls().requestSnapshot(name, ownTables(storage, record, tables));
        });
    }

    private List<TableName> ownTables(Storage storage, ConsumerRecord record, String[] names) throws SQLException {
        List<TableName> own = storage.snapshots().layouts(record.declaration().within(selection.get())).stream()
                .map(Layout::table)
                .toList();
        List<TablePattern> patterns;
        try {
            patterns = TablePattern.parseAll("resnapshot", List.of(names));
        } catch (ConfigurationException malformed) {
            throw new IllegalArgumentException(malformed.getMessage(), malformed);
        }
        Assert.isTrue(!patterns.isEmpty(), "The list of tables is blank. Name some, or leave it out for all.");
        Naming naming = storage.log().naming();
        for (TablePattern pattern : patterns) {
            Assert.isTrue(
                    own.stream().anyMatch(table -> pattern.matches(table, naming)),
                    () -> "\"" + record.name() + "\" has no table \"" + pattern + "\". Its tables are " + own + ".");
        }
        return own.stream()
                .filter(table -> TablePattern.anyMatches(patterns, table, naming))
                .toList();
    }

    private static void requireSnapshots(ConsumerRecord record) {
        Assert.isTrue(
                !Kind.INBOX.reserves(record.name()), "The inbox handles each message once, and takes no snapshots.");
        Assert.isTrue(
                record.declaration().snapshot(),
                () -> "Listener \"" + record.name() + "\" does not expect snapshots. Declare it with snapshot = true.");
    }

    @Override
    public void remove(String name) {
        act(name, "was removed, with its cursor and its dead letters", (storage, record) -> {
            storage.controls().remove(name);
            return true;
        });
    }

    private interface Work<T> {
        T run(Storage storage, ConsumerRecord record) throws SQLException;
    }

    private void act(String name, String outcome, Work<?> work) {
        on(name, work);
        LOG.info("Durable consumer \"" + name + "\" " + outcome + ", at an operator's request.");
        local.runner(name).ifPresent(ConsumerRunner::poke);
    }

    private <T> T on(String name, Work<T> work) {
        return ifLogExists(
                        storage -> {
                            List<ConsumerRecord> all = statuses.records(storage);
                            ConsumerRecord record = all.stream()
                                    .filter(known -> known.name().equals(name))
                                    .findFirst()
                                    .orElseThrow(() -> NotFoundException.ofConsumer(
                                            name,
                                            all.stream()
                                                    .map(ConsumerRecord::name)
                                                    .toList()));
                            return Optional.of(work.run(storage, record));
                        },
                        Optional.<T>empty())
                .orElseThrow(() -> NotFoundException.ofConsumer(name, List.of()));
    }

    private <T> T ifLogExists(SqlFunction<Storage, T> work, T otherwise) {
        try {
            Storage storage = logs.call().orElse(null);
            return storage != null && storage.log().exists() ? work.apply(storage) : otherwise;
        } catch (SQLException failure) {
            throw new DataAccessResourceFailureException(
                    "Could not reach the durable consumers: " + failure.getMessage(), failure);
        }
    }
}
