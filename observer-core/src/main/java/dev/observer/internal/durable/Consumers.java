package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Statistics;
import dev.observer.internal.log.LiveProgress;
import dev.observer.internal.log.SharedPages;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.state.DeclarationTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.PeriodicTask;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/** The durable consumers that this instance declares for one DataSource. */
public final class Consumers {

    private static final Log LOG = LogFactory.getLog(Consumers.class);

    /** An application that fails later than this has been at work in a runner, and its consumers may have a backlog. */
    private static final Duration LONGEST_START_UP = Duration.ofMinutes(10);

    private final Workers workers;
    private final Settings settings;
    private final Statistics statistics;
    private final LiveListenersFirst liveFirst;
    private final SharedPages pages;
    private final Supplier<Selection> selection;
    private final Map<String, ConsumerSpec> declared = new ConcurrentHashMap<>();
    private final Map<String, Function<Events, Sink>> sinks = new ConcurrentHashMap<>();
    private volatile List<ConsumerRunner> runners = List.of();
    private volatile List<ConsumerLease> leases = List.of();
    private volatile @Nullable CursorWriter cursors;
    private @Nullable PeriodicTask keeper;
    private final Deadline startUp = Deadline.after(LONGEST_START_UP);

    /** Where the consumers have been stored, once they have. */
    private @Nullable Storage registeredIn;

    /** Those that another instance runs with another declaration, until this application is ready. */
    private final Set<ConsumerSpec> proposed = new HashSet<>();

    private boolean ready;

    public Consumers(
            Workers workers,
            Settings settings,
            Supplier<Selection> selection,
            Statistics statistics,
            LiveProgress progress,
            SharedPages pages) {
        this.pages = pages;
        this.liveFirst = new LiveListenersFirst(progress, statistics.calls());
        this.statistics = statistics;
        this.workers = workers;
        this.settings = settings;
        this.selection = selection;
    }

    /** Done before the first connection, this lets a new consumer start before that start-up's migrations. False if it is no news. */
    public boolean declare(ConsumerSpec consumer) {
        ConsumerSpec known = declared.put(consumer.name(), consumer);
        if (known != null && known.kind() != consumer.kind()) {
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

    /** Until {@link #start}, this keeps instances with older declarations from taking this one for dead. */
    public synchronized void announceStart(Storage storage) {
        registeredIn = storage;
        if (keeper == null && !declared.isEmpty()) {
            leases = List.of(new ConsumerLease(storage, ConsumerLease.STARTING));
            // On a thread of its own, so that a slow listener does not cost its instance the consumer.
            keeper = new PeriodicTask(workers, "leases", Duration.ofSeconds(1), this::renewLeases);
        }
    }

    public void start(Storage storage, Events events) throws SQLException {
        announceStart(storage);
        warnOfUnknownNames(
                "observer.consumers.exclude", settings.consuming().excluded(), PatternMatchUtils::simpleMatch);
        warnOfUnknownNames(
                "observer.retry.consumers", settings.retries().byConsumer().keySet(), String::equals);
        CursorWriter writer = new CursorWriter(storage.consumers());
        SharedServices shared =
                new SharedServices(new ConsumerRows(storage), writer, liveFirst, pages, this::commonSelection);
        List<ConsumerRunner> started = new ArrayList<>();
        List<ConsumerLease> wanted = new ArrayList<>();
        for (ConsumerSpec consumer : declared()) {
            register(consumer, storage);
            if (settings.consuming().excludes(consumer.name())) {
                LOG.info("Durable consumer \"" + consumer.name()
                        + "\" is left to other instances, as observer.consumers.exclude says.");
                wanted.add(new ConsumerLease(storage, ConsumerLease.excluded(consumer.name())));
                continue;
            }
            started.add(new ConsumerRunner(
                    consumer,
                    requireNonNull(sinks.get(consumer.name())).apply(events),
                    storage,
                    selection,
                    settings,
                    statistics,
                    shared));
        }
        runners = List.copyOf(started);
        noteProposed();
        List<ConsumerLease> starting = leases;
        runners.forEach(runner -> wanted.addAll(List.of(runner.lease(), runner.stallFlag())));
        leases = List.copyOf(wanted);
        try {
            renewLeases();
        } finally {
            release(starting);
        }
        writer.start(workers);
        cursors = writer;
        runners.forEach(runner -> runner.start(workers));
    }

    private synchronized void register(ConsumerSpec consumer, Storage storage) throws SQLException {
        DeclarationTable declarations = storage.declarations();
        declarations.introduce(consumer);
        if (storage.log().exists() && !declarations.isStored(consumer)) {
            if (ready || new ConsumerLease(storage, consumer.name()).isFree()) {
                declarations.replace(consumer);
            } else {
                LOG.info("Another instance runs durable consumer \"" + consumer.name()
                        + "\" with another declaration. This one takes over once its application is ready.");
                proposed.add(consumer);
            }
        }
    }

    private synchronized void noteProposed() {
        runners.forEach(runner -> runner.registration().propose(proposed.contains(declared.get(runner.name()))));
    }

    /** The application is ready, so its declarations replace those of older releases. */
    public synchronized void ready() throws SQLException {
        ready = true;
        if (registeredIn == null || declared.isEmpty()) {
            return;
        }
        DeclarationTable declarations = registeredIn.declarations();
        for (ConsumerSpec consumer : declared()) {
            if (proposed.remove(consumer) && !declarations.isStored(consumer)) {
                declarations.replace(consumer);
                runner(consumer.name()).ifPresent(ConsumerRunner::poke);
            }
        }
        noteProposed();
        declarations.confirm();
    }

    /** The start-up has failed. The log must not be kept for consumers that only it has declared, and that may never run. */
    public synchronized void withdraw() throws SQLException {
        Storage storage = registeredIn;
        if (storage == null || startUp.hasPassed() || !storage.log().exists()) {
            return;
        }
        for (String name : declared.keySet()) {
            if (storage.declarations().withdraw(name)) {
                storage.controls().remove(name);
                LOG.info("Durable consumer \"" + name
                        + "\" was new, and is removed again since the start-up has failed.");
            }
        }
    }

    /** The tables of all the consumers that this instance may run. */
    private Selection commonSelection() {
        Selection all = selection.get();
        List<TableFilter> tables = declared().stream()
                .filter(consumer -> !settings.consuming().excludes(consumer.name()))
                .flatMap(consumer -> consumer.tables().stream())
                .toList();
        return new Selection(tables, all.excluded(), all.keysOnly(), all.hidden());
    }

    private void warnOfUnknownNames(String property, Collection<String> entries, BiPredicate<String, String> matches) {
        List<String> names = List.copyOf(declared.keySet());
        for (String entry : entries) {
            if (names.stream().noneMatch(name -> matches.test(entry, name))) {
                LOG.warn(property + " has \"" + entry + "\", which matches none of the durable consumers " + names + "."
                        + Suggestions.didYouMean(entry, names));
            }
        }
    }

    /** The consumers of this instance that have a call which hangs, or that wait for a live listener which has one. */
    public Set<String> stalled() {
        Set<String> stalled = new HashSet<>(statistics.calls().stalled(true));
        if (!statistics.calls().stalled(false).isEmpty()) {
            runners.stream().filter(ConsumerRunner::isHeldUp).forEach(runner -> stalled.add(runner.name()));
        }
        return stalled;
    }

    private boolean renewLeases() throws SQLException {
        ConsumerLease.renewAll(leases);
        Set<String> stalled = stalled();
        for (ConsumerRunner runner : runners) {
            runner.stallFlag().want(stalled.contains(runner.name()));
        }
        return true;
    }

    public boolean isConsumerThread() {
        return runners.stream().anyMatch(ConsumerRunner::isOwnThread);
    }

    public boolean flush(Deadline deadline) {
        pages.outdate();
        boolean caughtUp = runners.stream().allMatch(runner -> runner.isOwnThread() || runner.flush(deadline));
        CursorWriter writer = cursors;
        if (caughtUp && writer != null) {
            // So that other instances show no lag either.
            writer.flush(deadline);
        }
        return caughtUp;
    }

    public void stop(Deadline deadline) {
        List<ConsumerRunner> stopping = runners;
        stopping.forEach(ConsumerRunner::askToStop);
        // One whose listener is still busy keeps its lease for as long as that lasts.
        List<ConsumerRunner> busy = stopping.stream()
                .filter(runner -> !runner.join(Duration.ofNanos(Math.max(1_000_000_000, deadline.nanosLeft()))))
                .toList();
        CursorWriter writer = cursors;
        cursors = null;
        if (writer != null) {
            writer.stop();
        }
        List<ConsumerLease> ended = new ArrayList<>(leases);
        busy.forEach(runner -> ended.remove(runner.lease()));
        synchronized (this) {
            if (keeper != null) {
                keeper.stop();
            }
            keeper = null;
        }
        runners = List.of();
        leases = List.of();
        release(ended);
        busy.forEach(late -> late.whenEnded(() -> {
            // After a restart of the context the lease is its successor's.
            if (runner(late.name()).isEmpty()) {
                late.lease().abandon();
            }
        }));
    }

    private static void release(List<ConsumerLease> ended) {
        for (ConsumerLease lease : ended) {
            try {
                lease.want(false);
            } catch (SQLException failure) {
                LOG.warn("Could not hand over durable consumer \"" + lease.name()
                        + "\". It may repeat its last changes: " + failure.getMessage());
            }
        }
    }

    public List<ConsumerRunner> runners() {
        return runners;
    }

    public Optional<ConsumerRunner> runner(String name) {
        return runners.stream().filter(runner -> runner.name().equals(name)).findFirst();
    }
}
