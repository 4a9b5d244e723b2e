package dev.observer.internal.sqlite.store;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Durability;
import dev.observer.internal.config.OtherWriters;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.log.LogReader;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.durable.LogConnection;
import dev.observer.internal.sqlite.durable.LogWriter;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.durable.StoredLogMaintenance;
import dev.observer.internal.sqlite.durable.StoredLogTables;
import dev.observer.internal.sqlite.session.Sessions;
import dev.observer.internal.state.DeclarationTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Switches the stored log on when it is needed, and then has live listeners fed from the log in the file. */
public final class DurableMode {
    private static final Log LOG = LogFactory.getLog(DurableMode.class);

    private final CaptureContext context;

    private final StoredLog storedLog;
    private final LogConnection connection;
    private final StoredLogMaintenance maintenance;
    private final SqliteStateStore state;
    private final SqliteSnapshots snapshots;
    private final Storage storage;
    /** It exists from when there is first something to observe, since that is "now" to live listeners. */
    private volatile @Nullable LogReader reader;

    private volatile boolean started;

    public DurableMode(
            CaptureContext context,
            StoredLog storedLog,
            LogWriter writer,
            CaptureRules captureRules,
            Sessions sessions,
            RawConnection first,
            Attachment main)
            throws SQLException {
        String prefix = context.settings().prefix();
        Naming naming = captureRules.rules().naming();
        this.context = context;
        this.storedLog = storedLog;
        this.connection = new LogConnection(context.target(), sessions::of, storedLog.idleGate(), first, main.path());
        this.maintenance = new StoredLogMaintenance(context, storedLog, writer, naming, connection, main);
        StoredLogTables.Meta meta = firstLook(first);
        this.state = new SqliteStateStore(context.selection(), storedLog, connection, maintenance);
        this.snapshots = new SqliteSnapshots(captureRules, sessions, storedLog, maintenance);
        this.storage = new Storage(
                new SqliteChangeLog(connection, storedLog, naming, new MarkFile(main.path(), prefix), first, meta),
                snapshots,
                new SqliteLeases(new ConsumerLocks(main.path(), prefix), state, storedLog, maintenance),
                state);
        storedLog.whenOn(() -> {
            maintenance.claim();
            readIfDue();
        });
        if (meta != null) {
            storedLog.found();
        }
        if (!context.selection().get().isEmpty()) {
            begin(meta);
        }
    }

    private StoredLogTables.@Nullable Meta firstLook(RawConnection first) throws SQLException {
        try {
            return first.outsideTransaction(() -> Optional.ofNullable(upgraded(first)))
                    .orElse(null);
        } catch (SQLException unreadable) {
            // With nothing to observe, the application must get its connection as it would without us.
            if (context.selection().get().isEmpty()) {
                return null;
            }
            throw unreadable;
        }
    }

    private StoredLogTables.@Nullable Meta upgraded(RawConnection first) throws SQLException {
        StoredLogTables.Meta meta = storedLog.tables().metaIfAny(first);
        if (meta != null && meta.isOutdated() && context.settings().sqliteDurability() != Durability.NEVER) {
            storedLog.tables().migrate(first);
        }
        return meta;
    }

    private void begin(StoredLogTables.@Nullable Meta meta) {
        reader = context.newReader(
                storage.log(),
                new SqliteLogDriver(
                        storedLog, maintenance, connection, context.settings().pollInterval()),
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
        boolean captures = context.settings().otherWriters() == OtherWriters.CAPTURE;
        if (mode == Durability.NEVER && captures) {
            throw new ConfigurationException(
                    "observer.sqlite.durable is \"never\", but observer.sqlite.other-writers is \"capture\", which needs the log in the database file.",
                    "Set observer.sqlite.durable to \"auto\", or other-writers to \"report\".");
        }
        if (mode == Durability.ALWAYS || needed || captures) {
            storedLog.switchOn();
        }
        if (storedLog.isOn()) {
            maintenance.claim();
            if (!started) {
                maintenance.announceOtherWriters();
                consumers.forEach(
                        consumer -> state.registerLater(consumer, new DeclarationTable(state).registrar(consumer)));
                context.registered().accept(storage);
            }
        }
    }

    public void selectionChanged() throws SQLException {
        if (reader != null) {
            followSelection();
        } else if (!context.selection().get().isEmpty()) {
            begin(
                    storedLog.isOn()
                            ? connection
                                    .read(sql -> Optional.ofNullable(
                                            storedLog.tables().metaIfAny(sql)))
                                    .orElse(null)
                            : null);
        }
        if (storedLog.isOn() && started && connection.isOutsidePool()) {
            maintenance.flushDeferred(true);
        }
    }

    public Optional<Storage> storage() {
        return storedLog.isOn() ? Optional.of(storage) : Optional.empty();
    }

    SqliteSnapshots snapshots() {
        return snapshots;
    }

    /** They can be read with or without a log. */
    public List<Layout> layouts(Selection selection) throws SQLException {
        return storage.snapshots().layouts(selection);
    }

    public void start() throws SQLException {
        started = true;
        if (storedLog.isOn()) {
            maintenance.flushDeferred(true);
        }
        readIfDue();
    }

    public void lookForOtherWriters() throws SQLException {
        if (storedLog.isOn() && storedLog.exists()) {
            maintenance.lookForOtherWriters();
        }
    }

    private void readIfDue() {
        LogReader known = reader;
        if (known != null && started && storedLog.isOn()) {
            known.start(context.workers());
        }
    }

    @Nullable
    public String problem() {
        LogReader known = reader;
        return known != null && known.isFailing()
                ? "the log cannot be read"
                : maintenance.isFailing() ? "the log cannot be written" : null;
    }

    public boolean flush(Deadline deadline) {
        LogReader known = reader;
        if (known == null || !storedLog.isOn()) {
            return true;
        }
        try {
            return (!started || !storedLog.exists() || maintenance.logOthersWrites(deadline)) && known.flush(deadline);
        } catch (SQLException failure) {
            LOG.debug("Could not look for other programs' writes.", failure);
            return false;
        }
    }

    public void stop() {
        started = false;
        LogReader known = reader;
        if (known != null) {
            known.stop();
        }
        connection.close();
    }
}
