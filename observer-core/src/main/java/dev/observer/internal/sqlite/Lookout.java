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
            connection.setAutoCommit(true);
            try {
                lookInOwnTransaction(install);
            } finally {
                connection.setAutoCommit(false);
            }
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

    private void lookInOwnTransaction(boolean install) throws SQLException {
        Native sql = parts.sql();
        if (!sql.begin("BEGIN")) {
            return;
        }
        try {
            parts.installation().refresh();
            Map<Attachment, Catalog> catalogs = new LinkedHashMap<>();
            for (Attachment attachment : parts.surroundings().attachments()) {
                catalogs.put(attachment, read(attachment));
            }
            if (install) {
                parts.installation().install(catalogs, parts.shared().rules(), false);
            }
            sql.runOften("COMMIT");
        } catch (SQLException | RuntimeException failure) {
            if (sql.inTransaction()) {
                sql.runOften("ROLLBACK");
            }
            throw failure;
        }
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
