package dev.observer.internal.sqlite;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.config.ConfigurationException;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Durability;
import dev.observer.internal.config.Selection;
import dev.observer.internal.durable.Storage;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.log.LogReader;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Switches the journal on when it is needed, and then has live listeners fed from the log in the file. */
final class DurableMode {
    private final CaptureContext context;

    private final Journal journal;
    private final OwnConnection connection;
    private final JournalUpkeep upkeep;
    private final SqliteLog state;
    private final Storage storage;
    /** It exists from when there is first something to observe, since that is "now" to live listeners. */
    private volatile @Nullable LogReader reader;

    private volatile boolean started;

    DurableMode(
            CaptureContext context,
            Journal journal,
            LogWriter writer,
            Shared shared,
            Sessions sessions,
            Native first,
            Attachment main)
            throws SQLException {
        String prefix = context.settings().prefix();
        Naming naming = shared.rules().naming();
        this.context = context;
        this.journal = journal;
        this.connection = new OwnConnection(context.target(), sessions::of, journal.quiet(), first, main.path());
        this.upkeep = new JournalUpkeep(context, journal, writer, naming, connection, main);
        JournalTables.Meta meta = firstLook(first);
        this.state = new SqliteLog(context.selection(), prefix, journal, connection, upkeep);
        this.storage = new Storage(
                new SqliteChangeLog(connection, journal, naming, new MarkFile(main.path(), prefix), first, meta),
                new SqliteSnapshot(shared, sessions, journal, upkeep),
                new SqliteLeases(new ConsumerLocks(main.path(), prefix), state, journal, upkeep),
                state);
        journal.whenOn(() -> {
            upkeep.claim();
            readIfDue();
        });
        if (meta != null) {
            journal.found();
        }
        if (!context.selection().get().isEmpty()) {
            begin(meta);
        }
    }

    private JournalTables.@Nullable Meta firstLook(Native first) throws SQLException {
        try {
            return first.outsideTransaction(
                            () -> Optional.ofNullable(journal.tables().metaIfAny(first)))
                    .orElse(null);
        } catch (SQLException unreadable) {
            // With nothing to observe, the application must get its connection as it would without us.
            if (context.selection().get().isEmpty()) {
                return null;
            }
            throw unreadable;
        }
    }

    private void begin(JournalTables.@Nullable Meta meta) {
        reader = context.newReader(
                storage.log(),
                new SqliteLogDriver(
                        journal, upkeep, connection, context.settings().pollInterval()),
                meta == null ? LogFeed.BEFORE_ANY : meta.end());
        followSelection();
    }

    private void followSelection() {
        List<ConsumerSpec> consumers = context.consumers().get();
        Durability mode = context.settings().sqliteDurability();
        boolean needed = !consumers.isEmpty() || context.selection().get().wantsMessages();
        if (mode == Durability.NEVER && needed) {
            throw new ConfigurationException(
                    "observer.sqlite.durable is \"never\", but durable consumers and messages need the log in the database file.",
                    "Set it to \"auto\".");
        }
        if (mode == Durability.ALWAYS || needed) {
            journal.switchOn();
        }
        if (journal.isOn()) {
            upkeep.claim();
            if (!started) {
                consumers.forEach(consumer ->
                        state.registerLater(consumer, state.consumers().registrar(consumer)));
                context.registered().accept(storage);
            }
        }
    }

    void selectionChanged() throws SQLException {
        if (reader != null) {
            followSelection();
        } else if (!context.selection().get().isEmpty()) {
            begin(
                    journal.isOn()
                            ? connection
                                    .read(sql ->
                                            Optional.ofNullable(journal.tables().metaIfAny(sql)))
                                    .orElse(null)
                            : null);
        }
        if (journal.isOn() && started && connection.isOutsidePool()) {
            upkeep.runErrands(true);
        }
    }

    Optional<Storage> storage() {
        return journal.isOn() ? Optional.of(storage) : Optional.empty();
    }

    /** They can be read with or without a log. */
    List<Layout> layouts(Selection selection) throws SQLException {
        return storage.snapshots().layouts(selection);
    }

    void start() throws SQLException {
        started = true;
        if (journal.isOn()) {
            upkeep.runErrands(true);
        }
        readIfDue();
    }

    private void readIfDue() {
        LogReader known = reader;
        if (known != null && started && journal.isOn()) {
            known.start(context.workers());
        }
    }

    @Nullable
    String trouble() {
        LogReader known = reader;
        return known != null && known.isFailing()
                ? "the log cannot be read"
                : upkeep.isFailing() ? "the log cannot be written" : null;
    }

    boolean flush(Deadline deadline) {
        LogReader known = reader;
        return known == null || !journal.isOn() || known.flush(deadline);
    }

    void stop() {
        started = false;
        LogReader known = reader;
        if (known != null) {
            known.stop();
        }
        connection.close();
    }
}
