package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The {@link FaultRun}, for each way of capturing. A new way needs a {@link Site} and a method here. The method names the
 * faults of the short form, and a long run has them all.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS) // Each of its waits has a limit.
@Tag("slow")
class FaultRunTest {

    @Test
    void onSqlite() throws Exception {
        run(new SqliteSite(false, "report"), "make listeners hang", "VACUUM", "write as another program");
    }

    @Test
    void onSqliteInDurableMode() throws Exception {
        run(
                new SqliteSite(true, "report"),
                "write as another program",
                "rewind",
                OperatorFaults.REJECT.name(),
                "prune past the readers",
                SnapshotFaults.STOP.name(),
                "put a backup back");
    }

    @Test
    @Tag("sqlite3")
    void onSqliteCapturingOtherPrograms() throws Exception {
        run(new SqliteSite(true, "capture"), "kill a JVM", "make listeners throw", "skip a poison event, and retry it");
    }

    @Test
    void onPostgres() throws Exception {
        run(
                new PostgresSite(),
                "exhaust the pool",
                "deploy and roll back",
                "crash the server",
                "kill backends",
                SnapshotFaults.KILL.name(),
                OperatorFaults.REJECT.name(),
                "VACUUM FULL",
                "write with the triggers disabled",
                "promote a lagging standby");
    }

    @Test
    void onPostgresByLogicalDecoding() throws Exception {
        run(new LogicalSite(), "VACUUM FULL", "drop the slot");
    }

    @Test
    @Tag("mysql")
    void onMysql() throws Exception {
        run(new MysqlSite(), "crash the server", OperatorFaults.REJECT.name(), "write in statement format");
    }

    private static void run(Site site, String... shortForm) throws Exception {
        try (site) {
            List<Fault> faults = new ArrayList<>(FaultRun.faultsAt(site));
            assertThat(faults).map(Fault::name).contains(shortForm);
            if (!FaultRun.isLong()) {
                faults.removeIf(fault -> !List.of(shortForm).contains(fault.name()));
            }
            new FaultRun(site, faults).run();
        }
    }
}
