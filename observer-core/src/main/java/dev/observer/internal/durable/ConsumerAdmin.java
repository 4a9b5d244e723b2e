package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.store.ConsumerRecord;
import dev.observer.internal.store.Storage;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;

/** The operator's API. It works through the database, so it reaches a consumer on any instance. */
public final class ConsumerAdmin implements DurableConsumers {

    private static final Log LOG = LogFactory.getLog(ConsumerAdmin.class);

    private final SqlCall<Optional<Storage>> logs;
    private final Supplier<Events> events;
    private final Consumers local;

    public ConsumerAdmin(SqlCall<Optional<Storage>> logs, Supplier<Events> events, Consumers local) {
        this.logs = logs;
        this.events = events;
        this.local = local;
    }

    private record Snapshot(
            String name, State state, @Nullable String reason, long lag, long deadLetters) implements Status {}

    private record Parked(List<DatabaseEvent> events, String error, Instant parkedAt) implements DeadLetter {}

    @Override
    public List<Status> list() {
        return call(() -> {
            Storage storage = existingLog();
            if (storage == null) {
                return List.of();
            }
            LogPosition head = storage.log().head();
            return storage.state().read(connection -> {
                List<Status> all = new ArrayList<>();
                for (ConsumerRecord stored : storage.state().consumers().all(connection)) {
                    ConsumerRecord record = local.runner(stored.name())
                            .flatMap(ConsumerRunner::record)
                            .filter(own -> own.token() == stored.token())
                            .orElse(stored);
                    long lag = head.transaction()
                            - (record.place().epoch() == head.epoch()
                                    ? record.place().passed()
                                    : 0);
                    all.add(new Snapshot(
                            record.name(),
                            record.state(),
                            record.reason(),
                            Math.max(0, lag),
                            storage.state().consumers().countLetters(connection, record.name())));
                }
                return all;
            });
        });
    }

    @Override
    public List<DeadLetter> deadLetters(String name) {
        return on(
                name,
                (storage, record) ->
                        storage
                                .state()
                                .read(connection -> storage.state().consumers().letters(connection, name, false))
                                .stream()
                                .<DeadLetter>map(letter -> new Parked(
                                        letter.chunk().entries().stream()
                                                .map(entry -> events.get().of(letter.chunk(), entry))
                                                .toList(),
                                        letter.error(),
                                        letter.parkedAt()))
                                .toList());
    }

    @Override
    public void retry(String name) {
        on(
                name,
                (storage, record) -> storage.state().write(connection -> {
                    // What it has handled since its last save need not be repeated.
                    for (ConsumerRecord own : local.runner(name).flatMap(ConsumerRunner::record).stream()
                            .toList()) {
                        storage.state().consumers().save(connection, own, false);
                    }
                    storage.state().consumers().makeLettersDue(connection, name);
                    return storage.state().consumers().resume(connection, name);
                }));
    }

    @Override
    public void rewind(String name, Position after) {
        LogPosition place = LogPosition.of(after);
        on(name, (storage, record) -> {
            if (name.startsWith(ReplicaSpec.CONSUMER)) {
                throw new IllegalArgumentException(
                        "A replica keeps its cursor in its target, and cannot be rewound. Use resnapshot.");
            }
            if (!storage.log().head().covers(place)) {
                throw new IllegalArgumentException("Position " + after
                        + " is not in the present log. It may be a snapshot's, or older than a restore.");
            }
            return storage.state()
                    .write(connection -> storage.state().consumers().resumeAfter(connection, name, place));
        });
    }

    @Override
    public void resnapshot(String name) {
        on(name, (storage, record) -> {
            if (!record.declaration().snapshot()) {
                throw new IllegalArgumentException(
                        "Listener \"" + name + "\" does not expect snapshots. Declare it with snapshot = true.");
            }
            return storage.state()
                    .write(connection -> storage.state().consumers().resumeWithSnapshot(connection, name));
        });
    }

    @Override
    public void remove(String name) {
        on(name, (storage, record) -> {
            storage.state().remove(name);
            LOG.info("Durable consumer \"" + name + "\" was removed, with its cursor and its dead letters.");
            return true;
        });
    }

    private interface Work<T> {
        T run(Storage storage, ConsumerRecord record) throws SQLException;
    }

    private <T> T on(String name, Work<T> work) {
        return call(() -> {
            Storage storage = existingLog();
            List<ConsumerRecord> all = storage == null
                    ? List.of()
                    : storage.state().read(storage.state().consumers()::all);
            ConsumerRecord record = all.stream()
                    .filter(known -> known.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("There is no durable consumer \"" + name + "\"."
                            + Suggestions.didYouMean(
                                    name, all.stream().map(ConsumerRecord::name).toList())));
            T result = work.run(requireNonNull(storage), record);
            local.runner(name).ifPresent(ConsumerRunner::poke);
            return result;
        });
    }

    private @Nullable Storage existingLog() throws SQLException {
        Storage storage = logs.call().orElse(null);
        return storage != null && storage.log().exists() ? storage : null;
    }

    private static <T> T call(SqlCall<T> work) {
        try {
            return work.call();
        } catch (SQLException failure) {
            throw new DataAccessResourceFailureException(
                    "Could not reach the durable consumers: " + failure.getMessage(), failure);
        }
    }
}
