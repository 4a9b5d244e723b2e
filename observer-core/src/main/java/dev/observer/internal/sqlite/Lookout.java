package dev.observer.internal.sqlite;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** Reads the schema between transactions and without the write lock, and tells listeners of other clients' DDL. */
final class Lookout {

    private final Parts parts;
    private final Preparation preparation;

    Lookout(Parts parts, Preparation preparation) {
        this.parts = parts;
        this.preparation = preparation;
    }

    /**
     * Does nothing where the application has a transaction open.
     *
     * @param justBorrowed whether nobody has used the connection since it left the pool
     * @param install whether to build the triggers too
     */
    void look(boolean justBorrowed, boolean install) throws SQLException {
        SQLiteConnection connection = parts.sql().connection();
        if (connection.getAutoCommit()) {
            lookInOwnTransaction(install);
        } else if (justBorrowed
                && parts.commits().transaction().isEmpty()
                && connection.getConnectionConfig().getTransactionMode() == SQLiteConfig.TransactionMode.DEFERRED) {
            // The driver's transaction is still empty. Reading in it would pin a snapshot on its next user.
            parts.sql().outsideTransaction(() -> lookInOwnTransaction(install));
        }
    }

    /** The schemas that listeners know. For one that they do not know yet, it is the one that this connection sees. */
    Map<Attachment, Catalog> catalogs() throws SQLException {
        Map<Attachment, Catalog> catalogs = new LinkedHashMap<>();
        for (Attachment attachment : parts.surroundings().attachments()) {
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
        return parts.sql().transaction("BEGIN", () -> {
            parts.installation().refresh();
            Map<Attachment, Catalog> catalogs = new LinkedHashMap<>();
            for (Attachment attachment : parts.surroundings().attachments()) {
                catalogs.put(attachment, read(attachment));
            }
            return work.run(parts.sql(), catalogs);
        });
    }

    private boolean lookInOwnTransaction(boolean install) throws SQLException {
        return !parts.sql().inTransaction()
                && inSnapshot((sql, catalogs) -> {
                    if (install) {
                        parts.installation().install(catalogs, parts.shared().rules(), false);
                    }
                    return true;
                });
    }

    @SuppressWarnings("ReferenceEquality")
    private Catalog read(Attachment attachment) throws SQLException {
        Catalog known = attachment.file().published();
        Catalog catalog = preparation.catalog(attachment, known);
        if (!catalog.sameAs(known)) {
            parts.publisher().publish(parts.publisher().ticket(), draft -> {
                // If someone has published meanwhile, theirs may be the newer schema.
                if (attachment.file().published() == known) {
                    parts.shared().learn(attachment, known, catalog, false);
                    draft.add(Step.found(attachment, catalog));
                }
            });
        }
        return catalog;
    }
}
