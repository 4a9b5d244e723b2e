package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Suggestions;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.jdbc.SqlCall;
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
    private static final String RESUMED = ", state = 'ACTIVE', reason = NULL, awaits_operator = 0";

    private final SqlCall<Optional<DurableLog>> logs;
    private final Supplier<Events> events;
    private final Consumers local;

    public ConsumerAdmin(SqlCall<Optional<DurableLog>> logs, Supplier<Events> events, Consumers local) {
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
            DurableLog log = existingLog();
            if (log == null) {
                return List.of();
            }
            Place head = log.head();
            return log.read(connection -> {
                List<Status> all = new ArrayList<>();
                for (ConsumerRecord stored : log.store().all(connection)) {
                    ConsumerRecord record = local.runner(stored.name())
                            .flatMap(Runner::record)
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
                            log.store().countLetters(connection, record.name())));
                }
                return all;
            });
        });
    }

    @Override
    public List<DeadLetter> deadLetters(String name) {
        return on(
                name,
                (log, record) -> log.read(connection -> log.store().letters(connection, name, false)).stream()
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
                (log, record) -> log.write(connection -> {
                    // What it has handled since its last save need not be repeated.
                    for (ConsumerRecord own :
                            local.runner(name).flatMap(Runner::record).stream().toList()) {
                        log.store().save(connection, own, false);
                    }
                    log.store().makeLettersDue(connection, name);
                    return log.store().stepIn(connection, name, RESUMED);
                }));
    }

    @Override
    public void rewind(String name, Position after) {
        Place place = Place.of(after);
        on(name, (log, record) -> {
            if (name.startsWith(ReplicaSpec.CONSUMER)) {
                throw new IllegalArgumentException(
                        "A replica keeps its cursor in its target, and cannot be rewound. Use resnapshot.");
            }
            if (!log.head().covers(place)) {
                throw new IllegalArgumentException("Position " + after
                        + " is not in the present log. It may be a snapshot's, or older than a restore.");
            }
            return log.write(connection -> log.store()
                    .stepIn(
                            connection,
                            name,
                            RESUMED + ", snapshot_due = 0, seen = '', epoch = ?, tx = ?, ordinal = ?",
                            place.epoch(),
                            place.transaction(),
                            place.ordinal()));
        });
    }

    @Override
    public void resnapshot(String name) {
        on(name, (log, record) -> {
            if (!record.declaration().snapshot()) {
                throw new IllegalArgumentException(
                        "Listener \"" + name + "\" does not expect snapshots. Declare it with snapshot = true.");
            }
            return log.write(connection -> log.store().stepIn(connection, name, RESUMED + ", snapshot_due = 1"));
        });
    }

    @Override
    public void remove(String name) {
        on(name, (log, record) -> {
            log.remove(name);
            LOG.info("Durable consumer \"" + name + "\" was removed, with its cursor and its dead letters.");
            return true;
        });
    }

    private interface Work<T> {
        T run(DurableLog log, ConsumerRecord record) throws SQLException;
    }

    private <T> T on(String name, Work<T> work) {
        return call(() -> {
            DurableLog log = existingLog();
            List<ConsumerRecord> all = log == null ? List.of() : log.read(log.store()::all);
            ConsumerRecord record = all.stream()
                    .filter(known -> known.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("There is no durable consumer \"" + name + "\"."
                            + Suggestions.didYouMean(
                                    name, all.stream().map(ConsumerRecord::name).toList())));
            T result = work.run(requireNonNull(log), record);
            local.runner(name).ifPresent(Runner::poke);
            return result;
        });
    }

    private @Nullable DurableLog existingLog() throws SQLException {
        DurableLog log = logs.call().orElse(null);
        return log != null && log.exists() ? log : null;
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
