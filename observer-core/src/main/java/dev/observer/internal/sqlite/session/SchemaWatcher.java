package dev.observer.internal.sqlite.session;

import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** Reads the schema between transactions and without the write lock, and tells listeners of other clients' DDL. */
final class SchemaWatcher {

    private final RawConnection sql;
    private final CaptureRules captureRules;
    private final CommitSequencer sequencer;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final WritePreparer preparer;

    SchemaWatcher(
            RawConnection sql,
            CaptureRules captureRules,
            CommitSequencer sequencer,
            ConnectionCatalog databases,
            TriggerInstaller installer,
            WritePreparer preparer) {
        this.sql = sql;
        this.captureRules = captureRules;
        this.sequencer = sequencer;
        this.databases = databases;
        this.installer = installer;
        this.preparer = preparer;
    }

    /**
     * Does nothing where the application has a transaction open.
     *
     * @param justBorrowed whether nobody has used the connection since it left the pool
     * @param install whether to build the triggers too
     */
    void look(boolean justBorrowed, boolean install) throws SQLException {
        SQLiteConnection connection = sql.connection();
        if (connection.getAutoCommit()) {
            lookInOwnTransaction(install);
        } else if (justBorrowed
                && connection.getConnectionConfig().getTransactionMode() == SQLiteConfig.TransactionMode.DEFERRED) {
            // The driver's transaction is still empty. Reading in it would pin a snapshot on its next user.
            sql.outsideTransaction(() -> lookInOwnTransaction(install));
        }
    }

    /** Builds the triggers and tells listeners nothing, since a running query may hold the connection at an older schema. */
    void install() throws SQLException {
        sql.transaction("BEGIN", () -> {
            installer.refresh();
            Attachment main = databases.main();
            installer.install(
                    Map.of(main, preparer.catalog(main, main.file().published())), captureRules.rules(), false);
            return true;
        });
    }

    /** The schemas that listeners know. For one that they do not know yet, it is the one that this connection sees. */
    Map<Attachment, SqliteCatalog> catalogs() throws SQLException {
        Map<Attachment, SqliteCatalog> catalogs = new LinkedHashMap<>();
        for (Attachment attachment : databases.attachments()) {
            SqliteCatalog known = attachment.file().published();
            catalogs.put(attachment, known != null ? known : read(attachment));
        }
        return catalogs;
    }

    /** Work that reads as of one moment, and gets the schemas of that moment. */
    public interface Reading<T> {
        T run(RawConnection sql, Map<Attachment, SqliteCatalog> catalogs) throws SQLException;
    }

    /** The connection must have no transaction. */
    <T> T inSnapshot(Reading<T> work) throws SQLException {
        return sql.transaction("BEGIN", () -> {
            installer.refresh();
            Map<Attachment, SqliteCatalog> catalogs = new LinkedHashMap<>();
            for (Attachment attachment : databases.attachments()) {
                catalogs.put(attachment, read(attachment));
            }
            return work.run(sql, catalogs);
        });
    }

    private boolean lookInOwnTransaction(boolean install) throws SQLException {
        return !sql.inTransaction()
                && inSnapshot((same, catalogs) -> {
                    if (install) {
                        installer.install(catalogs, captureRules.rules(), false);
                    }
                    return true;
                });
    }

    @SuppressWarnings("ReferenceEquality")
    private SqliteCatalog read(Attachment attachment) throws SQLException {
        SqliteCatalog known = attachment.file().published();
        SqliteCatalog catalog = preparer.catalog(attachment, known);
        if (!catalog.sameAs(known)) {
            sequencer.publish(sequencer.ticket(), collector -> {
                // If someone has published meanwhile, theirs may be the newer schema.
                if (attachment.file().published() == known) {
                    captureRules.learn(attachment, known, catalog, false);
                    collector.add(SchemaStep.found(attachment, catalog));
                }
            });
        }
        return catalog;
    }
}
