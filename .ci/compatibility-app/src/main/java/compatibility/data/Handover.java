package compatibility.data;

import compatibility.Build;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One build stores unfinished work of every kind and stops. A later one must finish exactly that work, and shut the first out. */
final class Handover {
    private static final String ALL_ACTIVE = "backlog ACTIVE, inbox ACTIVE, index ACTIVE, ledger ACTIVE, mail ACTIVE, "
            + "paused ACTIVE, picky ACTIVE, picky-mail ACTIVE, replica.copy ACTIVE, stock ACTIVE";
    private static final String REFUSED = "java.lang.IllegalStateException: refused";
    private static final int LAST_ITEM = 2500;
    /** Within the second part of the big transaction. */
    private static final int REFUSED_ITEM = 1050;

    private final Site site;

    private Handover(Site site) {
        this.site = site;
    }

    static void run(Site site, Build old, Build current) throws Exception {
        Handover handover = new Handover(site);
        Instance first = site.start("first", old, "observer.retry.consumers.inbox.max-attempts=1");
        handover.finishSomeWork(first);
        first.stop();

        site.replicate(false);
        Instance second = site.start("second", old);
        handover.leaveWork(second);
        second.stop();

        int oldFormat = site.source().format();
        site.replicate(true);
        // A resync would undo this, so it shows that the replica goes on from its cursor.
        site.target().execute("UPDATE items SET name = 'edited' WHERE id = 1");
        if (!site.source().isPostgres()) {
            // Only PostgreSQL remembers an excluded column's new name.
            site.exclude("accounts.phrase");
        }
        Instance heir = site.start("heir", current);
        StockSnapshot.awaitWhole(heir);
        handover.findWhatAwaitsAnOperator(heir);
        handover.operate(heir);
        catchUp(first, heir);
        heir.stop();
        handover.checkWhatWasHandled(second, heir);
        site.checkThatTheLogLacks("hunter2", "second");

        if (site.source().format() > oldFormat) {
            site.expectRefusal("outdated", old);
        }
    }

    private void finishSomeWork(Instance first) throws Exception {
        List<String> snapshot = List.of("STARTED", "SNAPSHOT items {id=1, name=seed}", "FINISHED");
        Expect.eventually("the snapshot", snapshot, () -> first.texts("index"));
        StockSnapshot.awaitWhole(first);
        Expect.eventually("the first copy", List.of("1 seed"), () -> Site.items(site.target()));
        first.ask("refuse", "inbox failed=.*");
        first.ask("sql", "INSERT INTO items VALUES (2, 'early')");
        first.ask("publish", "sent");
        first.ask("publish-latest", "settled", "1");
        first.expect("true", "accept", "completed", "a");
        first.expect("true", "accept", "failed", "b");
        first.await("FAILED " + REFUSED, "receipt", "failed");
        first.await("COMPLETED null", "receipt", "completed");
        Expect.eventually("the first mail", List.of("sent", "settled=1"), () -> first.texts("mail"));
        first.expect("true", "await-delivery");
        first.await("[]", "lagging");
    }

    private void leaveWork(Instance second) throws Exception {
        second.ask(
                "refuse",
                "(backlog|index|mail|inbox) .*|picky .*id=1\\b.*|picky-mail parked|ledger .*id=" + REFUSED_ITEM + ",.*|"
                        + StockSnapshot.SECOND_ROW);
        StockSnapshot.begin(second);
        // MySQL limits recursion to a thousand steps.
        second.ask(
                "sql",
                "INSERT INTO items WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)"
                        + " SELECT a.i * 100 + b.i, 'x' FROM n a, n b WHERE a.i * 100 + b.i BETWEEN 3 AND " + LAST_ITEM
                        + " ORDER BY 1");
        second.ask("sql", "UPDATE items SET name = 'late' WHERE id = 2");
        second.ask("sql", "DELETE FROM items WHERE id = 3");
        second.ask("sql", "INSERT INTO accounts VALUES (1, 'hunter2'), (2, 'hunter2')");
        second.ask("sql", "ALTER TABLE accounts RENAME COLUMN password TO phrase");
        causeAGapInTheNotes(second);
        second.ask("sql", "INSERT INTO notes VALUES (1)");
        second.ask("publish", "parked");
        second.ask("publish", "waiting");
        second.ask("publish-latest", "moving", "1");
        second.ask("publish-latest", "moving", "2");
        second.expect("true", "accept", "pending", "c");

        second.await("PENDING " + REFUSED, "receipt", "pending");
        Expect.eventually(
                "the ledger, up to the refused item",
                itemChanges().subList(0, REFUSED_ITEM - 3),
                () -> site.handled("ledger", second));
        Expect.eventually(
                "the states that are handed over",
                "backlog RETRYING, index RETRYING, ledger RETRYING, mail RETRYING, paused PAUSED, "
                        + "picky ACTIVE 1, picky-mail ACTIVE 1, replica.copy ACTIVE, stock RETRYING",
                // Releases differ in how they show an inbox whose messages fail.
                () -> second.ask("states").replaceFirst("inbox [^,]*, ", ""));
        second.expect("true", "await-delivery");
        Expect.equal("the lagging replica", List.of("1 seed", "2 early"), Site.items(site.target()));
    }

    private void causeAGapInTheNotes(Instance instance) throws Exception {
        if (site.source().isMysql()) {
            instance.ask("sql", "CREATE TABLE notes_cut (id INTEGER PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2");
            instance.ask("sql", "ALTER TABLE notes_cut TRUNCATE PARTITION p0");
        } else {
            instance.ask("sql", "CREATE TABLE notes_filled AS SELECT 1 AS id");
        }
    }

    private void findWhatAwaitsAnOperator(Instance heir) throws Exception {
        heir.await(
                "backlog ACTIVE, inbox ACTIVE 1, index ACTIVE, ledger ACTIVE, mail ACTIVE, paused PAUSED, "
                        + "picky ACTIVE 1, picky-mail ACTIVE 1, replica.copy ACTIVE, stock ACTIVE",
                "states");
        heir.await("[paused]", "lagging");
        heir.await("COMPLETED null", "receipt", "pending");
        for (String listener : List.of("paused", "picky", "picky-mail")) {
            Expect.equal(listener + ", before an operator's retry", List.of(), heir.texts(listener));
        }
        heir.expect("[[INSERT accounts {id=1} by second] " + REFUSED + "]", "letters", "picky");
        heir.expect("[failed note 1]", "failed-inbox");
        heir.expect("FAILED " + REFUSED, "receipt", "failed");
        heir.expect("false", "accept", "completed", "again");
        heir.expect("1", "latest", "settled");
        heir.expect("2", "latest", "moving");
    }

    private void operate(Instance heir) throws Exception {
        for (String consumer : List.of("paused", "picky", "picky-mail")) {
            heir.ask("retry", consumer);
        }
        heir.expect("true", "retry-inbox", "failed");
        heir.await("COMPLETED null", "receipt", "failed");
        heir.await(ALL_ACTIVE, "states");
        heir.ask("sql", "INSERT INTO accounts VALUES (3, 'hunter2')");
        heir.expect("true", "await-delivery");
        heir.await("[]", "lagging");
    }

    private static void catchUp(Instance first, Instance heir) throws Exception {
        List<Instance.Heard> early = first.heard("live");
        Expect.equal(
                "what was heard live at first",
                List.of("INSERT items {id=2, name=early} by first"),
                first.texts("live"));
        String position = early.get(0).identity().split(" ")[0];
        Expect.equal(
                "changesSince",
                itemChanges(),
                List.of(heir.ask("since", position, "items").split("\t")));
    }

    private void checkWhatWasHandled(Instance second, Instance heir) throws Exception {
        String parked = "INSERT accounts {id=1} by second";
        String last = "INSERT accounts {id=3} by heir";
        List<String> backlog = new ArrayList<>(itemChanges());
        backlog.addAll(List.of(parked, "INSERT accounts {id=2} by second"));
        if (!site.source().isPostgres()) {
            // PostgreSQL does not report that an excluded column was renamed.
            backlog.add("ALTERED accounts [id]");
        }
        backlog.add(last);
        Expect.equal("the backlog", backlog, heir.texts("backlog"));
        int stored = backlog.size() - 1;
        Expect.equal(
                "the backlog's positions and ids",
                second.heard("live").subList(0, stored),
                heir.heard("backlog").subList(0, stored));
        Expect.equal("the snapshot listener", itemChanges(), heir.texts("index"));
        Expect.equal(
                "the rest of the ledger",
                itemChanges().subList(REFUSED_ITEM - 3, LAST_ITEM),
                site.handled("ledger", heir));
        Expect.equal("the dead letter", List.of(parked, last), heir.texts("picky"));
        Expect.equal("the listener that was paused", List.of("INSERT notes {id=1} by second"), heir.texts("paused"));
        Expect.equal("the mail", List.of("parked", "waiting", "moving=2"), heir.texts("mail"));
        Expect.equal("the parked message", heir.heard("mail").subList(0, 1), heir.heard("picky-mail"));
        Expect.equal("the inbox", List.of("completed=a", "pending=c", "failed=b"), site.handled("inbox"));
        Expect.equal("what was heard live", List.of(last), heir.texts("live"));
        List<String> copy = new ArrayList<>(Site.items(site.source()));
        copy.set(0, "1 edited");
        Expect.equal("the replica", copy, Site.items(site.target()));
    }

    /** What the second instance does to the items. */
    private static List<String> itemChanges() {
        List<String> changes = new ArrayList<>();
        IntStream.rangeClosed(3, LAST_ITEM)
                .forEach(id -> changes.add("INSERT items {id=" + id + ", name=x} by second"));
        changes.add("UPDATE items {id=2, name=early} {id=2, name=late} by second");
        changes.add("DELETE items {id=3, name=x} by second");
        return changes;
    }
}
