package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The fault run fails when it should. */
@Tag("slow")
class OracleTest {

    @Test
    void failsWhenAGapIsSuppressed() throws Exception {
        try (SqliteSite site = new SqliteSite(false, "ignore");
                Service service = new Service(site, 1, FaultRun.THIS_BUILD)) {
            service.start();
            Cause cause = site.writeAsAnotherProgram(service);

            assertThatThrownBy(() -> service.check(cause))
                    .hasMessageContainingAll(
                            "live differs from its source, and was not told", "row " + Oracle.QUIET_ROW);
        }
    }

    @Test
    void failsWhenAGapHasNoCause() throws Exception {
        try (SqliteSite site = new SqliteSite(false, "report");
                Service service = new Service(site, 1, FaultRun.THIS_BUILD)) {
            service.start();
            site.writeAsAnotherProgram(service);

            assertThatThrownBy(() -> service.check(Cause.NONE))
                    .hasMessageContaining("live was alarmed without a cause");
        }
    }
}
