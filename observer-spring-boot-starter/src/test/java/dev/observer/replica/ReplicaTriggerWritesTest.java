package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.TestApp;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The target's triggers may write to rows that the source did not change. */
@ExtendWith(OutputCaptureExtension.class)
@ParameterizedClass
@EnumSource(names = {"SQLITE_TO_SQLITE", "SQLITE_TO_POSTGRES"})
class ReplicaTriggerWritesTest {

    private static final String REPORT_RESYNCS = "logging.level.dev.observer.internal.replica=info";

    private final Pair.Pairing pairing;
    private final Pair pair;

    ReplicaTriggerWritesTest(Pair.Pairing pairing) {
        this.pairing = pairing;
        this.pair = new Pair(pairing);
        pair.both(
                "CREATE TABLE cause (id INTEGER PRIMARY KEY, v TEXT)",
                "CREATE TABLE bag (v TEXT)",
                "CREATE TABLE other (a INTEGER, b INTEGER, v TEXT, PRIMARY KEY (a, b))"
                        + (pairing.target == Pair.Kind.SQLITE ? " WITHOUT ROWID" : ""));
        pair.source.execute(
                "INSERT INTO cause VALUES (0, 'a')",
                "INSERT INTO bag VALUES ('a')",
                "INSERT INTO other VALUES (1, 1, 'a'), (1, 2, 'a')");
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void whatTheyChangeIsPutRightWithTheTriggerNamed(CapturedOutput output) {
        // By way of another table's trigger, so that the text of the first shows nothing.
        pair.target.execute("CREATE TABLE relay (id INTEGER)");
        trigger("first", "INSERT ON cause", "new.id > 0", "INSERT INTO relay VALUES (new.id)");
        List<String> writes = List.of(
                "UPDATE other SET v = 'theirs' WHERE b = 1",
                "DELETE FROM other WHERE b = 1",
                "DELETE FROM other WHERE b = 2; INSERT INTO other VALUES (9, 9, 'theirs')",
                "UPDATE bag SET v = 'theirs'",
                "UPDATE cause SET v = 'theirs' WHERE id = 0");
        for (int i = 0; i < writes.size(); i++) {
            trigger("second" + i, "INSERT ON relay", "new.id = " + (i + 1), writes.get(i));
        }
        TestApp app = pair.start(REPORT_RESYNCS);
        app.awaitDelivery();

        for (int id = 1; id < writes.size(); id++) {
            app.execute("INSERT INTO cause VALUES (" + id + ", 'a')");
            pair.awaitEqual("cause", "other", "bag");
        }
        assertThat(output).contains("resyncs, because trigger \"first\"", "rows of table", ".other that did not change");

        // This one fires again in the resync.
        app.execute("INSERT INTO cause VALUES (" + writes.size() + ", 'a')");
        pair.awaitPause("trigger \"first\"", "column \"v\"");
        pair.awaitRows("SELECT v FROM cause WHERE id = 0", "{v=a}");
    }

    @Test
    void thoseThatLeaveTheTablesEqualCostNoResync(CapturedOutput output) {
        pair.target.execute("ALTER TABLE other ADD COLUMN uses INTEGER DEFAULT 0");
        trigger("counts", "INSERT ON cause", "new.id > 0", "UPDATE other SET uses = uses + 1 WHERE b = 1");
        trigger("tidies", "INSERT ON cause", "new.id > 0", "UPDATE cause SET v = lower(v) WHERE id = new.id");
        TestApp app = pair.start(REPORT_RESYNCS);
        pair.awaitEqual("cause");
        app.awaitDelivery();
        int before = output.length();

        app.execute(
                "INSERT INTO cause VALUES (1, 'a'), (2, 'b')",
                "UPDATE cause SET id = 3 WHERE id = 0",
                "DELETE FROM other WHERE b = 2",
                "UPDATE bag SET v = 'b'");

        pair.awaitEqual("cause", "bag");
        pair.awaitRows("SELECT b, uses FROM other", "{b=1, uses=2}");
        assertThat(output.toString().substring(before)).doesNotContain("resyncs");
    }

    private void trigger(String name, String event, String condition, String body) {
        String head = "CREATE TRIGGER " + name + " AFTER " + event + " FOR EACH ROW WHEN (" + condition + ")";
        if (pairing.target == Pair.Kind.SQLITE) {
            pair.target.execute(head + " BEGIN " + body + "; END");
        } else {
            pair.target.execute(
                    "CREATE FUNCTION " + name + "() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN " + body
                            + "; RETURN NULL; END$$",
                    head + " EXECUTE FUNCTION " + name + "()");
        }
    }
}
