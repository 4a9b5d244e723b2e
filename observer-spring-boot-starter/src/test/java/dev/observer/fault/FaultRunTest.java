package dev.observer.fault;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The {@link FaultRun}, for each way of capturing. A new way needs a {@link Site} and a method here. */
@Timeout(value = 1, unit = TimeUnit.DAYS) // Each of its waits has a limit.
@Tag("slow")
class FaultRunTest {

    @Test
    void onSqlite() throws Exception {
        run(new SqliteSite(false, "report"));
    }

    @Test
    void onSqliteInDurableMode() throws Exception {
        run(new SqliteSite(true, "report"));
    }

    @Test
    @Tag("sqlite3")
    void onSqliteCapturingOtherPrograms() throws Exception {
        run(new SqliteSite(true, "capture"));
    }

    @Test
    void onPostgres() throws Exception {
        run(new PostgresSite());
    }

    private static void run(Site site) throws Exception {
        try (site) {
            new FaultRun(site, site.name(), FaultRun.faultsAt(site)).run(FaultRun.THIS_BUILD);
        }
    }
}
