package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The fault run fails when it should. */
@Tag("slow")
class OracleTest {

    @Test
    void failsWhenAGapIsSuppressed() throws Exception {
        try (SqliteSite site = new SqliteSite(false, "ignore");
                Service service = new Service(site, 1)) {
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
                Service service = new Service(site, 1)) {
            service.start();
            site.writeAsAnotherProgram(service);

            assertThatThrownBy(() -> service.check(Cause.NONE))
                    .hasMessageContaining("live was alarmed without a cause");
        }
    }

    @Test
    void failsWhenARequiredGapIsMissingThoughTheCopyIsRight() throws Exception {
        try (SqliteSite site = new SqliteSite(false, "report");
                Service service = new Service(site, 1)) {
            service.start();
            service.check(Cause.NONE.allowing("restored", Cause.ALL, "in doubt"));

            assertThatThrownBy(() -> service.check(Cause.RESTORE))
                    .hasMessageContaining("live was not told of the required gap \"restored\"");
        }
    }

    @Test
    void takesNoAllowedGapForARequiredOneAndCountsThemApart() {
        Cause cause = Cause.RESTORE.allowing("cascaded", Cause.ALL, "it is in doubt");
        Alarms alarms = new Alarms();

        assertThatThrownBy(() -> alarms.judge(Oracle.LEDGER, List.of("cascaded"), cause))
                .hasMessageContaining("ledger was not told of the required gap");
        alarms.judge(Oracle.LEDGER, List.of("cascaded", "restored", "cascaded", "restored"), cause);

        assertThat(alarms.counts())
                .map(String::strip)
                .containsExactly(
                        "1 gaps and snapshots {ledger=1}: further ones for a required cause",
                        "2 gaps and snapshots {ledger=2}: merely allowed, since it is in doubt",
                        "1 gaps and snapshots {ledger=1}: required");
    }

    @Test
    void failsWhenNetChangesHaveARowTwiceInATransaction() {
        Copy net = new Copy(Oracle.NET, Copy.Repeats.NO_ROW_IN_A_TRANSACTION);
        net.apply("CHANGE\tt\t1\t0\t1");
        net.apply("CHANGE\tt\t1\t1\t2");

        assertThatThrownBy(() -> net.assertMatches(Map.of("1", "2"))).hasMessageContaining("changes row 1 twice");
    }

    @Test
    void failsForEachWayInWhichMessagesCanGoWrong() throws Exception {
        try (SqliteSite site = new SqliteSite(true, "report");
                Service service = new Service(site, 1)) {
            service.start();
            service.whileHeld(() -> {
                service.check(Cause.NONE);
                TestApp app = service.app();
                for (String payment : List.of("first", "second", "third")) {
                    MessageWorkload.send(app, 0, true, payment);
                    service.settle();
                }
                app.bean(Outbox.class).publish(new MessageWorkload.Post(0, MessageWorkload.UNDONE));
                app.bean(Outbox.class).publish(new MessageWorkload.Post(0, MessageWorkload.UNDONE));
                app.bean(Inbox.class).accept("stray", new MessageWorkload.Payment(0, "stray"));
                service.settle();
                app.execute(
                        "UPDATE sent SET n = n + 9 WHERE payment = 'first'",
                        "INSERT INTO credited SELECT token FROM sent WHERE payment = 'second'",
                        "INSERT INTO sent VALUES ('lost', 1, 1000000, 'third', 1), ('refused', 2, 1000000, 'new', 0)");

                assertThat(service.messages().wrongs(Cause.NONE))
                        .filteredOn(wrong -> !wrong.startsWith(MessageOracle.PARALLEL))
                        .map(wrong -> wrong.substring(0, wrong.indexOf(':')))
                        .containsExactlyInAnyOrder(
                                "mail has lost",
                                "mail was sent what did not commit",
                                "mail was sent out of order",
                                "mail lacks the newest value",
                                "live has lost",
                                "live was sent what did not commit",
                                "live was sent twice",
                                "live was sent out of order",
                                "live was sent an older value after a newer",
                                "live lacks the newest value",
                                "the inbox has lost",
                                "the inbox took effect twice",
                                "the inbox handled what it had not accepted",
                                "the inbox took for a duplicate",
                                "the inbox accepted twice");
            });
        }
    }
}
