package dev.observer.internal.postgres.install;

import static dev.observer.internal.postgres.install.DueTables.isContention;
import static dev.observer.internal.postgres.install.DueTables.mayBeRace;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.DueTables.Due;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.Claim;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps this instance's claims alive, and the triggers in step with all claims. */
public final class TriggerReconciler {

    private static final Log LOG = LogFactory.getLog(TriggerReconciler.class);

    /** While we wait for a table's lock its writers wait behind us, so the wait is short and the attempt is repeated. */
    private static final int BRIEF_MILLIS = 100;

    private static final int LONGER_MILLIS = 500;
    /** For a table that is only to lose its triggers, or is another instance's concern. */
    private static final int GLANCE_MILLIS = 10;

    private static final int ATTEMPTS = 6;

    private final CaptureContext context;
    private final PostgresInstaller installer;
    private final Supplier<Naming> naming;
    private final DueTables dueTables;
    /** The claims whose tables have been seen to. */
    private volatile Set<PostgresClaim> settled = Set.of();

    private volatile Set<TableName> reported = Set.of();
    private volatile Set<TableName> failedLast = Set.of();
    private volatile List<TableName> lockedLast = List.of();

    public TriggerReconciler(CaptureContext context, PostgresInstaller installer, Supplier<Naming> naming) {
        this.context = context;
        this.installer = installer;
        this.naming = naming;
        this.dueTables = new DueTables();
    }

    /** This instance's tables whose writes may be going unlogged. */
    private record Unrepaired(
            Map<Long, TableName> refused, List<TableName> locked, Map<TableName, SQLException> failed) {

        boolean mayPass() {
            return !locked.isEmpty() || !failed.isEmpty();
        }
    }

    @Nullable
    public String problem() {
        Set<TableName> refused = reported;
        return refused.isEmpty() ? null : "the triggers of " + refused + " are missing or outdated";
    }

    public List<PostgresClaim> claims() {
        return PostgresClaim.of(
                        Claim.of(context.selection().get()),
                        naming.get(),
                        context.settings().log().retention())
                .stream()
                .map(claim -> claim.withBulk(context.settings().postgres().packedTables(), naming.get()))
                .toList();
    }

    /** As {@link #claim} for listeners that start now, but if their tables have their triggers it looks at no others. */
    public void claimAdded(Queries queries, boolean insist) throws SQLException {
        List<PostgresClaim> claims = claims();
        List<PostgresClaim> added =
                claims.stream().filter(claim -> !settled.contains(claim)).toList();
        renewClaims(queries, added, true);
        List<String> patterns =
                added.stream().flatMap(claim -> claim.include().stream()).toList();
        if (added.isEmpty() || dueTables.noneOf(queries, briefly(LONGER_MILLIS), patterns)) {
            settle(queries, added);
            settled = Set.copyOf(claims);
        } else {
            claim(queries, true, insist);
        }
    }

    /**
     * Claims the present selection and installs its triggers.
     *
     * @param isNew whether listeners start only now, so that the tables' earlier rows are no news
     * @param insist whether a table that cannot be given its triggers is an error
     */
    public void claim(Queries queries, boolean isNew, boolean insist) throws SQLException {
        List<PostgresClaim> claims = claims();
        renewClaims(queries, claims, isNew);
        keepLogging(queries);
        Unrepaired unrepaired = repair(queries, LONGER_MILLIS);
        for (int attempt = 1; attempt < ATTEMPTS && unrepaired.mayPass(); attempt++) {
            unrepaired = repair(queries, LONGER_MILLIS);
        }
        if (insist && !unrepaired.refused().isEmpty()) {
            throw installer.needsTriggers(queries, unrepaired.refused(), claims);
        }
        for (SQLException failure : unrepaired.failed().values()) {
            if (insist && !mayBeRace(failure)) {
                throw failure;
            }
        }
        failedLast = Set.copyOf(unrepaired.failed().keySet());
        warnOfLocks(unrepaired.locked());
        settle(queries, claims);
        settled = Set.copyOf(claims);
    }

    private static void settle(Queries queries, List<PostgresClaim> claims) throws SQLException {
        if (!claims.isEmpty()) {
            queries.write("SELECT @schema@.settle_claims(?)", (Object)
                    claims.stream().map(PostgresClaim::holder).toArray(String[]::new));
        }
    }

    private static String briefly(int lockMillis) {
        return "SET LOCAL lock_timeout = " + lockMillis + "; ";
    }

    public void renewClaims(Queries queries) throws SQLException {
        renewClaims(queries, claims(), false);
        keepLogging(queries);
    }

    /** Has the triggers go on logging, or begin again, and gives a gap for what they have left out. */
    private void keepLogging(Queries queries) throws SQLException {
        Settings.Log log = context.settings().log();
        queries.write(
                "SELECT @schema@.renew_demand(?::interval, ?::interval)",
                log.retention().toString(),
                log.maxAge().toString());
        reportMissed(queries);
    }

    private static void reportMissed(Queries queries) throws SQLException {
        try {
            List<String> tables = queries.write("SELECT * FROM @schema@.report_missed()", row -> row.getString(1));
            if (!tables.isEmpty()) {
                LOG.warn("No instance had run for longer than observer.log allows, so writes to " + tables
                        + " were not logged. Whoever reads on from before that gets ChangesMissed.");
            }
        } catch (SQLException failure) {
            if (!isContention(failure)) {
                throw failure;
            }
            LOG.debug("A transaction with unlogged writes is still open. Their gap comes once it has ended.", failure);
        }
    }

    private static void renewClaims(Queries queries, List<PostgresClaim> claims, boolean isNew) throws SQLException {
        for (PostgresClaim claim : claims) {
            claim.renew(queries, isNew);
        }
    }

    /**
     * Repairs what other clients have changed. Returns the tables that have newly been found beyond our power.
     *
     * @param thorough whether to go through all tables even if the catalog seems unchanged
     */
    public List<TableName> check(Queries queries, boolean thorough) throws SQLException {
        if (thorough) {
            dueTables.forget();
            reportMissed(queries);
        }
        Unrepaired unrepaired = repair(queries, BRIEF_MILLIS);
        warnOfLocks(unrepaired.locked());
        Set<TableName> broken = new LinkedHashSet<>(unrepaired.refused().values());
        if (!reported.containsAll(broken)) {
            LOG.error(installer
                    .needsTriggers(queries, unrepaired.refused(), claims())
                    .getMessage());
        }
        // DDL that races with ours can cause almost any error, but not twice.
        unrepaired.failed().forEach((table, failure) -> {
            if (failedLast.contains(table) && broken.add(table) && !reported.contains(table)) {
                LOG.error(
                        "Could not give " + table
                                + " its triggers, so its changes are missed. That is tried again at every schema check.",
                        failure);
            }
        });
        failedLast = Set.copyOf(unrepaired.failed().keySet());
        List<TableName> commitSignal =
                broken.stream().filter(table -> !reported.contains(table)).toList();
        reported = broken;
        return commitSignal;
    }

    private void warnOfLocks(List<TableName> locked) {
        if (!lockedLast.containsAll(locked)) {
            LOG.warn(
                    "Open transactions keep " + locked
                            + " from getting their triggers. That is tried again at every schema check, and ChangesMissed will follow.");
        }
        lockedLast = locked;
    }

    private Unrepaired repair(Queries queries, int lockMillis) throws SQLException {
        List<Due> all = dueTables.all(queries, briefly(lockMillis));
        Unrepaired unrepaired = new Unrepaired(new LinkedHashMap<>(), new ArrayList<>(), new LinkedHashMap<>());
        boolean mayRepair = !all.isEmpty()
                && context.settings().mayInstall()
                && queries.one(
                        "SELECT has_function_privilege('@schema@.mend(oid, boolean)', 'EXECUTE')",
                        row -> row.getBoolean(1));
        for (Due due : all) {
            boolean observed = context.selection().get().observes(due.table(), naming.get());
            boolean matters = due.uncaptured() && observed;
            try {
                if (mayRepair) {
                    queries.write(
                            briefly(observed ? lockMillis : GLANCE_MILLIS) + "SELECT @schema@.mend(?::oid, false)",
                            due.relation());
                } else if (matters) {
                    unrepaired.refused().put(due.relation(), due.table());
                }
            } catch (SQLException failure) {
                note(due, observed, failure, unrepaired);
            }
        }
        return unrepaired;
    }

    private static void note(Due due, boolean observed, SQLException failure, Unrepaired unrepaired)
            throws SQLException {
        boolean matters = observed && due.uncaptured();
        if (Queries.isState(failure, "08", "57P", "25")) {
            throw failure;
        }
        if (isContention(failure) || Queries.isState(failure, "42501")) {
            if (matters && isContention(failure)) {
                unrepaired.locked().add(due.table());
            } else if (matters) {
                unrepaired.refused().put(due.relation(), due.table());
            }
        } else if (observed) {
            unrepaired.failed().put(due.table(), failure);
        }
    }
}
