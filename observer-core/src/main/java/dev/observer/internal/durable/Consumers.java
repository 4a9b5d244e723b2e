package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Periodic;
import dev.observer.internal.config.ConfigurationException;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Selection;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Statistics;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The durable consumers that this instance declares for one DataSource. */
public final class Consumers {

    private static final Log LOG = LogFactory.getLog(Consumers.class);

    private final String dataSource;
    private final Settings settings;
    private final Statistics statistics;
    private final Supplier<Selection> selection;
    private final Map<String, ConsumerSpec> declared = new ConcurrentHashMap<>();
    private final Map<String, Function<Events, Sink>> sinks = new ConcurrentHashMap<>();
    private volatile List<Runner> runners = List.of();
    private @Nullable Periodic keeper;

    public Consumers(String dataSource, Settings settings, Supplier<Selection> selection, Statistics statistics) {
        this.statistics = statistics;
        this.dataSource = dataSource;
        this.settings = settings;
        this.selection = selection;
    }

    /** Done before the first connection, this lets a new consumer start before that start-up's migrations. False if it is no news. */
    public boolean declare(ConsumerSpec consumer) {
        ConsumerSpec known = declared.put(consumer.name(), consumer);
        if (known != null
                && known.tables().get(0).wantsMessages()
                        != consumer.tables().get(0).wantsMessages()) {
            throw new ConfigurationException(
                    "\"" + consumer.name() + "\" names both a @ChangeListener and an @OutboxListener.",
                    "Give one of them another name.");
        }
        return !consumer.equals(known);
    }

    public void attach(String name, Function<Events, Sink> sink) {
        sinks.put(name, sink);
    }

    public List<ConsumerSpec> declared() {
        return List.copyOf(declared.values());
    }

    public void start(DurableLog log, Events events) throws SQLException {
        List<Runner> started = new ArrayList<>();
        for (ConsumerSpec consumer : declared()) {
            log.register(consumer, null);
            started.add(new Runner(
                    consumer,
                    requireNonNull(sinks.get(consumer.name())).apply(events),
                    log,
                    selection,
                    settings,
                    statistics));
        }
        runners = List.copyOf(started);
        holdAll();
        runners.forEach(runner -> runner.start(dataSource));
        // On a thread of its own, so that a slow listener does not cost its instance the consumer.
        keeper = new Periodic("observer-leases-" + dataSource, Duration.ofSeconds(1), this::holdAll);
    }

    private boolean holdAll() throws SQLException {
        for (Runner runner : runners) {
            runner.hold();
        }
        return true;
    }

    public boolean isConsumerThread() {
        return runners.stream().anyMatch(Runner::isOwnThread);
    }

    public boolean flush(Deadline deadline) {
        return runners.stream().allMatch(runner -> runner.isOwnThread() || runner.flush(deadline));
    }

    public void stop(DurableLog log, Deadline deadline) {
        List<Runner> stopping = runners;
        stopping.forEach(Runner::askToStop);
        List<Runner> ended = stopping.stream()
                .filter(runner -> runner.join(Duration.ofNanos(Math.max(1_000_000_000, deadline.nanosLeft()))))
                .toList();
        if (keeper != null) {
            keeper.stop();
        }
        runners = List.of();
        for (Runner runner : ended) {
            try {
                log.release(runner.name());
            } catch (SQLException failure) {
                LOG.warn("Could not hand over durable consumer \"" + runner.name()
                        + "\". It may repeat its last changes: " + failure.getMessage());
            }
        }
    }

    Optional<Runner> runner(String name) {
        return runners.stream().filter(runner -> runner.name().equals(name)).findFirst();
    }
}
