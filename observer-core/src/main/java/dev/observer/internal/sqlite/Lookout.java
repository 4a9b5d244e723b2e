package dev.observer.internal.sqlite;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** Reads the schema between transactions and without the write lock, and tells listeners of other clients' DDL. */
final class Lookout {

    private final Native sql;
    private final Shared shared;
    private final Publisher publisher;
    private final Surroundings surroundings;
    private final Installation installation;
    private final Preparation preparation;

    Lookout(
            Native sql,
            Shared shared,
            Publisher publisher,
            Surroundings surroundings,
            Installation installation,
            Preparation preparation) {
        this.sql = sql;
        this.shared = shared;
        this.publisher = publisher;
        this.surroundings = surroundings;
        this.installation = installation;
        this.preparation = preparation;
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

    /** The schemas that listeners know. For one that they do not know yet, it is the one that this connection sees. */
    Map<Attachment, Catalog> catalogs() throws SQLException {
        Map<Attachment, Catalog> catalogs = new LinkedHashMap<>();
        for (Attachment attachment : surroundings.attachments()) {
            Catalog known = attachment.file().published();
            catalogs.put(attachment, known != null ? known : read(attachment));
        }
        return catalogs;
    }

    /** Work that reads as of one moment, and gets the schemas of that moment. */
    interface Reading<T> {
        T run(Native sql, Map<Attachment, Catalog> catalogs) throws SQLException;
    }

    /** The connection must have no transaction. */
    <T> T inSnapshot(Reading<T> work) throws SQLException {
        return sql.transaction("BEGIN", () -> {
            installation.refresh();
            Map<Attachment, Catalog> catalogs = new LinkedHashMap<>();
            for (Attachment attachment : surroundings.attachments()) {
                catalogs.put(attachment, read(attachment));
            }
            return work.run(sql, catalogs);
        });
    }

    private boolean lookInOwnTransaction(boolean install) throws SQLException {
        return !sql.inTransaction()
                && inSnapshot((same, catalogs) -> {
                    if (install) {
                        installation.install(catalogs, shared.rules(), false);
                    }
                    return true;
                });
    }

    @SuppressWarnings("ReferenceEquality")
    private Catalog read(Attachment attachment) throws SQLException {
        Catalog known = attachment.file().published();
        Catalog catalog = preparation.catalog(attachment, known);
        if (!catalog.sameAs(known)) {
            publisher.publish(publisher.ticket(), draft -> {
                // If someone has published meanwhile, theirs may be the newer schema.
                if (attachment.file().published() == known) {
                    shared.learn(attachment, known, catalog, false);
                    draft.add(Step.found(attachment, catalog));
                }
            });
        }
        return catalog;
    }

    List<String> hazards(Attachment attachment, Catalog catalog) throws SQLException {
        return Hazards.find(sql, attachment, catalog, shared.rules());
    }
}
