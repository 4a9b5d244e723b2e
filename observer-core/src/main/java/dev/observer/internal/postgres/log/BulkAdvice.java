package dev.observer.internal.postgres.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TablePattern;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Says which tables {@code observer.postgres.bulk-tables} would help, and which of those that it lists it does not. */
public final class BulkAdvice {

    private static final Log LOG = LogFactory.getLog(BulkAdvice.class);
    private static final int LARGE = 5_000;

    private final Settings settings;
    private final Set<TableName> advised = new HashSet<>();

    private long xid;
    private long layout;
    private long run;
    private long askAt;

    public BulkAdvice(Settings settings) {
        this.settings = settings;
    }

    public void warnOfUnpacked(Queries queries, Selection selection, Naming naming) throws SQLException {
        if (settings.postgres().packedTables().isEmpty()) {
            return;
        }
        record Unpacked(TableName table, String reason) {}
        String pending = settings.mayInstall()
                ? "its triggers have yet to be replaced, which needs a moment with no writer"
                : "its triggers are replaced only when a DBA runs \"SELECT " + settings.prefix() + ".mend_all()\"";
        for (Unpacked found : queries.query(
                "SELECT * FROM @schema@.unpacked_tables()",
                row -> new Unpacked(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3) == null ? pending : row.getString(3)))) {
            if (isListed(found.table(), naming) && selection.observes(found.table(), naming)) {
                LOG.warn("observer.postgres.bulk-tables lists " + found.table() + ", but it is logged row by row: "
                        + found.reason() + ".");
            }
        }
    }

    /** Only the server can tell one large statement from a batch of small ones. It is asked less often as a run goes on. */
    synchronized void read(List<LogRow> page, Queries queries, Naming naming) throws SQLException {
        for (LogRow row : settings.postgres().isLogical() ? List.<LogRow>of() : page) {
            if (row.xid() != xid || row.layout() != layout) {
                xid = row.xid();
                layout = row.layout();
                run = 0;
                askAt = LARGE;
            }
            if (++run == askAt) {
                askAt *= 2;
                queries
                        .query(
                                "SELECT * FROM @schema@.worth_packing(?, ?, ?, ?)",
                                found -> new TableName(found.getString(1), found.getString(2)),
                                xid,
                                row.seq(),
                                layout,
                                LARGE)
                        .stream()
                        .filter(table -> !isListed(table, naming) && advised.add(table))
                        .forEach(
                                table -> LOG.info(
                                        "A statement wrote thousands of rows of " + table
                                                + ", which were logged one by one. If that is usual, list the table in observer.postgres.bulk-tables:"
                                                + " large statements are then several times faster, and those of one row a little slower."));
            }
        }
    }

    private boolean isListed(TableName table, Naming naming) {
        return TablePattern.anyMatches(settings.postgres().packedTables(), table, naming);
    }
}
