package compatibility.data;

import compatibility.Build;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A deploy and its roll-back, with some instance writing all the time. The consumers go from old to new, and back to old. */
final class RollingDeploy {
    private static final List<String> BUSY_LISTENERS = List.of("backlog", "index", "ledger", "mail", "inbox");
    private static final int IDS_PER_INSTANCE = 1_000_000;

    private final Site site;
    private final List<Instance> writers = new ArrayList<>();
    private final List<String> items = new ArrayList<>();
    private final List<String> mail = new ArrayList<>();
    private final List<String> inbox = new ArrayList<>();
    /** The events of all tables but the items. */
    private final List<String> others = new ArrayList<>();

    private final List<String> partColumns = new ArrayList<>(List.of("id"));

    private RollingDeploy(Site site) {
        this.site = site;
    }

    static void run(Site site, Build old, Build current) throws Exception {
        RollingDeploy deploy = new RollingDeploy(site);
        Instance before = site.start("before", old);
        Expect.eventually("the snapshot", true, () -> before.texts("index").contains("FINISHED"));
        StockSnapshot.awaitWhole(before);
        deploy.startWriting(before);
        deploy.awaitHandling(before, before);

        Instance deployed = site.start("deployed", current);
        deploy.startWriting(deployed);
        deploy.awaitHandling(before, deployed);
        deploy.migrate(deployed, before);
        deploy.migrate(before, deployed);
        deploy.stopWriting(before);
        before.stop();
        deploy.awaitHandling(deployed, deployed);
        deploy.change(deployed, "INSERT INTO accounts VALUES (98, 'hunter2')", "INSERT accounts {id=98} by deployed");
        Expect.eventually(
                "picky has moved", true, () -> deployed.texts("picky").contains("INSERT accounts {id=98} by deployed"));

        Instance after = site.start("after", old);
        deploy.startWriting(after);
        deploy.awaitHandling(deployed, after);
        deploy.migrate(after, deployed);
        deploy.leaveWork(deployed);
        deploy.stopWriting(deployed);
        deployed.stop();
        deploy.awaitHandling(after, after);
        deploy.finishWork(after);
        deploy.migrate(after, after);
        deploy.stopWriting(after);

        after.expect("true", "await-delivery");
        after.await(Handover.ALL_ACTIVE, "states");
        after.await("[]", "lagging");
        after.stop();
        deploy.checkWhatWasHandled();
        site.checkThatTheLogLacks("hunter2", "deployed");
    }

    private void startWriting(Instance instance) throws Exception {
        writers.add(instance);
        instance.ask("start-writing", String.valueOf(firstId(instance)));
    }

    private void stopWriting(Instance instance) throws Exception {
        String by = " by " + instance.name();
        IntStream.range(firstId(instance), Integer.parseInt(instance.ask("stop-writing")))
                .forEach(id -> {
                    items.add("INSERT items {id=" + id + ", name=x}" + by);
                    mail.add(id + by);
                    inbox.add("k" + id + "=x" + by);
                });
    }

    private int firstId(Instance instance) {
        return (writers.indexOf(instance) + 1) * IDS_PER_INSTANCE;
    }

    /** Waits until every consumer has handled some of the writer's work on the holder. */
    private void awaitHandling(Instance holder, Instance writer) throws Exception {
        for (String listener : BUSY_LISTENERS) {
            Expect.eventually(
                    listener + " on " + holder.name() + " handles what " + writer.name() + " writes", true, () -> {
                        // This fails at once, with the cause, if a write has failed.
                        writer.ask("latest", "none");
                        return site.handled(listener, holder).stream()
                                        .filter(text -> text.endsWith(" by " + writer.name()))
                                        .count()
                                >= 5;
                    });
        }
        String rows = "SELECT id FROM items WHERE id = "
                + site.source().texts("SELECT max(id) FROM items").get(0);
        Expect.eventually(
                "the replica follows", 1, () -> site.target().texts(rows).size());
    }

    /** Has one instance run DDL of each kind, and the other write after each. */
    private void migrate(Instance migrator, Instance writer) throws Exception {
        int round = partColumns.size();
        String by = " by " + writer.name();
        partColumns.add("c" + round);
        change(migrator, "ALTER TABLE parts ADD COLUMN c" + round + " TEXT", "ALTERED parts " + partColumns);
        List<String> values = partColumns.stream()
                .map(it -> it + "=" + (it.equals("id") ? round : null))
                .toList();
        change(
                writer,
                "INSERT INTO parts (id) VALUES (" + round + ")",
                "INSERT parts {" + String.join(", ", values) + "}" + by);

        String made = "parts_made" + round;
        String renamed = "parts_renamed" + round;
        change(migrator, "CREATE TABLE " + made + " (id INTEGER PRIMARY KEY)", "CREATED " + made + " [id]");
        change(writer, "INSERT INTO " + made + " VALUES (1)", "INSERT " + made + " {id=1}" + by);
        change(migrator, "ALTER TABLE " + made + " RENAME TO " + renamed, "RENAMED " + renamed + " [id]");
        change(writer, "DELETE FROM " + renamed + " WHERE id = 1", "DELETE " + renamed + " {id=1}" + by);
        change(migrator, "DROP TABLE " + renamed, "DROPPED " + renamed + " []");
        change(
                writer,
                "INSERT INTO accounts VALUES (" + round + ", 'hunter2')",
                "INSERT accounts {id=" + round + "}" + by);
        for (Instance instance : List.of(migrator, writer)) {
            Expect.eventually(
                    instance.name() + " hears the migration", others.subList(others.size() - 8, others.size()), () -> {
                        List<String> heard = instance.texts("live").stream()
                                .filter(text -> !isOfItems(text))
                                .toList();
                        return heard.subList(Math.max(0, heard.size() - 8), heard.size());
                    });
        }
    }

    private void change(Instance instance, String sql, String event) throws Exception {
        instance.ask("sql", sql);
        others.add(event);
    }

    /** The roll-back must take on what the new build has stored. */
    private void leaveWork(Instance deployed) throws Exception {
        deployed.expect("true", "await-delivery");
        deployed.ask("refuse", "(backlog|index|ledger|mail|inbox|picky) .*|" + StockSnapshot.SECOND_ROW);
        StockSnapshot.begin(deployed);
        change(deployed, "INSERT INTO accounts VALUES (99, 'hunter2')", "INSERT accounts {id=99} by deployed");
        deployed.ask("publish-latest", "left", "1");
        mail.add("left=1");
        deployed.expect("true", "accept", "left", "1");
        inbox.add("left=1");
        deployed.await("PENDING java.lang.IllegalStateException: refused", "receipt", "left");
        deployed.await(
                "backlog RETRYING, inbox RETRYING, index RETRYING, ledger RETRYING, mail RETRYING, paused ACTIVE, "
                        + "picky ACTIVE 1, picky-mail ACTIVE, replica.copy ACTIVE, stock RETRYING",
                "states");
    }

    private static void finishWork(Instance after) throws Exception {
        StockSnapshot.awaitWhole(after);
        String parked = "INSERT accounts {id=99} by deployed";
        after.expect("[[" + parked + "] java.lang.IllegalStateException: refused]", "letters", "picky");
        after.ask("retry", "picky");
        Expect.eventually("the dead letter", List.of(parked), () -> after.texts("picky"));
        after.await("COMPLETED null", "receipt", "left");
        after.expect("1", "latest", "left");
    }

    private void checkWhatWasHandled() throws Exception {
        List<String> ledger = site.handled("ledger");
        Expect.equal("the ledger, exactly once", sorted(items), sorted(ledger));
        Expect.equal("the inbox, exactly once", sorted(inbox), sorted(site.handled("inbox")));
        List<String> backlog = once(site.handled("backlog"));
        Expect.equal(
                "the backlog's items",
                ledger,
                backlog.stream().filter(RollingDeploy::isOfItems).toList());
        Expect.equal(
                "the backlog's other events",
                others,
                backlog.stream().filter(text -> !isOfItems(text)).toList());
        List<String> snapshot = List.of("STARTED", "SNAPSHOT items {id=1, name=seed}", "FINISHED");
        List<String> index = site.handled("index");
        Expect.equal(
                "the only snapshot",
                snapshot,
                index.stream().filter(text -> !text.startsWith("INSERT")).toList());
        Expect.equal("the changes after it", ledger, once(index.subList(snapshot.size(), index.size())));
        List<String> sent = once(site.handled("mail"));
        Expect.equal("the mail", sorted(mail), sorted(sent));
        Expect.equal(
                "the mail's order",
                ledger.stream()
                        .map(text -> text.replaceAll(".*id=(\\d+).*}", "$1"))
                        .toList(),
                sent.stream().filter(text -> text.contains(" by ")).toList());
        Expect.equal("the replica", Site.items(site.source()), Site.items(site.target()));
        for (Instance instance : writers) {
            List<String> live = instance.texts("live");
            int start = Math.max(0, backlog.indexOf(live.get(0)));
            Expect.equal(
                    "what " + instance.name() + " heard live",
                    backlog.subList(start, Math.min(start + live.size(), backlog.size())),
                    live);
        }
    }

    private static boolean isOfItems(String text) {
        return text.startsWith("INSERT items ");
    }

    /** A listener that is not transactional may hear an event again when its consumer moves. */
    private static List<String> once(List<String> texts) {
        return texts.stream().distinct().toList();
    }

    private static List<String> sorted(List<String> texts) {
        return texts.stream().sorted().toList();
    }
}
