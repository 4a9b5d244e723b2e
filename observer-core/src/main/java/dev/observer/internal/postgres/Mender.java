package dev.observer.internal.postgres;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps this instance's claims alive, and the triggers in step with all claims. */
final class Mender {

    private static final Log LOG = LogFactory.getLog(Mender.class);

    /** While we wait for a table's lock its writers wait behind us, so the wait is short and the attempt is repeated. */
    private static final int BRIEF_MILLIS = 100;

    private static final int LONGER_MILLIS = 500;
    private static final int ATTEMPTS = 6;

    private final CaptureContext context;
    private final Installer installer;
    private final Supplier<Naming> naming;
    private volatile Set<TableName> reported = Set.of();

    Mender(CaptureContext context, Installer installer, Supplier<Naming> naming) {
        this.context = context;
        this.installer = installer;
        this.naming = naming;
    }

    private record Due(long relation, TableName table, boolean uncaptured) {}

    /** This instance's tables whose writes may be going unlogged. */
    private record Unmended(Map<Long, TableName> refused, List<TableName> locked) {}

    @Nullable
    String trouble() {
        Set<TableName> refused = reported;
        return refused.isEmpty() ? null : "the triggers of " + refused + " are missing or outdated";
    }

    List<Claim> claims() {
        return Claim.of(
                context.selection().get(),
                naming.get(),
                context.settings().log().retention());
    }

    /**
     * Claims the present selection and installs its triggers.
     *
     * @param isNew whether listeners start only now, so that the tables' earlier rows are no news
     * @param insist whether a table that cannot be given its triggers is an error
     */
    void claim(Queries queries, boolean isNew, boolean insist) throws SQLException {
        List<Claim> claims = claims();
        renewClaims(queries, claims, isNew);
        Unmended unmended = mend(queries, LONGER_MILLIS);
        for (int attempt = 1; attempt < ATTEMPTS && !unmended.locked().isEmpty(); attempt++) {
            unmended = mend(queries, LONGER_MILLIS);
        }
        if (insist && !unmended.refused().isEmpty()) {
            throw installer.needsTriggers(queries, unmended.refused(), claims);
        }
        if (!unmended.locked().isEmpty()) {
            LOG.warn(
                    "Open transactions keep " + unmended.locked()
                            + " from getting their triggers. That is tried again at every schema check, and ChangesMissed will follow.");
        }
        queries.write("SELECT @schema@.settle_claims(?)", (Object)
                claims.stream().map(Claim::holder).toArray(String[]::new));
    }

    void renewClaims(Queries queries) throws SQLException {
        renewClaims(queries, claims(), false);
    }

    private static void renewClaims(Queries queries, List<Claim> claims, boolean isNew) throws SQLException {
        for (Claim claim : claims) {
            claim.renew(queries, isNew);
        }
    }

    /** Mends what other clients have changed. Returns the tables that have newly been found beyond our power. */
    List<TableName> check(Queries queries) throws SQLException {
        Map<Long, TableName> refused = mend(queries, BRIEF_MILLIS).refused();
        List<TableName> news = refused.values().stream()
                .filter(table -> !reported.contains(table))
                .toList();
        reported = Set.copyOf(refused.values());
        if (!news.isEmpty()) {
            LOG.error(installer.needsTriggers(queries, refused, claims()).getMessage());
        }
        return news;
    }

    private Unmended mend(Queries queries, int lockMillis) throws SQLException {
        String briefly = "SET LOCAL lock_timeout = " + lockMillis + "; ";
        try {
            queries.write(briefly + "SELECT @schema@.note_secrets(NULL)");
        } catch (SQLException failure) {
            // Someone else is noting the same, and mend() notes its own table's in any case.
            requireContention(failure);
        }
        List<Due> all = queries.query(
                "SELECT * FROM @schema@.due(NULL)",
                row -> new Due(row.getLong(1), new TableName(row.getString(2), row.getString(3)), row.getBoolean(4)));
        Unmended unmended = new Unmended(new LinkedHashMap<>(), new ArrayList<>());
        boolean mayMend = !all.isEmpty()
                && context.settings().mayInstall()
                && queries.one(
                        "SELECT has_function_privilege('@schema@.mend(oid, boolean)', 'EXECUTE')",
                        row -> row.getBoolean(1));
        for (Due due : all) {
            boolean matters = due.uncaptured() && context.selection().get().observes(due.table(), naming.get());
            try {
                if (mayMend) {
                    queries.write(briefly + "SELECT @schema@.mend(?::oid, false)", due.relation());
                } else if (matters) {
                    unmended.refused().put(due.relation(), due.table());
                }
            } catch (SQLException failure) {
                note(due, matters, failure, unmended);
            }
        }
        return unmended;
    }

    private static void note(Due due, boolean matters, SQLException failure, Unmended unmended) throws SQLException {
        if (!Queries.isState(failure, "42501")) {
            requireContention(failure);
            if (matters) {
                unmended.locked().add(due.table());
            }
        } else if (matters) {
            unmended.refused().put(due.relation(), due.table());
        }
    }

    /** Passes for a lock time-out, a deadlock, and what DDL that races with ours can cause. */
    private static void requireContention(SQLException failure) throws SQLException {
        if (!Queries.isState(failure, "55P03", "40", "23505", "42P01", "42601", "XX000")) {
            throw failure;
        }
    }
}
