package compatibility.data;

import compatibility.Build;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The shop's database, its replica's target and its instances. Closing kills those that still run. */
final class Site implements AutoCloseable {
    private static final String ITEMS = "CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT)";

    private final Path folder;
    private final Database source;
    private final Database target;
    private final List<Instance> instances = new ArrayList<>();
    private String secret = "accounts.password";
    private boolean replicating = true;

    Site(Path folder, Database source, Database target) {
        this.folder = folder;
        this.source = source;
        this.target = target;
        target.execute(ITEMS);
        source.execute(ITEMS);
        source.execute("INSERT INTO items VALUES (1, 'seed')");
        source.execute("CREATE TABLE accounts (id INTEGER PRIMARY KEY, password TEXT)");
        source.execute("CREATE TABLE stock (id INTEGER PRIMARY KEY)");
        source.execute("INSERT INTO stock VALUES (1), (2), (3)");
        source.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY)");
        source.execute("CREATE TABLE parts (id INTEGER PRIMARY KEY)");
        source.execute("CREATE TABLE effects (seq " + (source.isSqlite() ? "INTEGER" : "SERIAL")
                + " PRIMARY KEY, listener TEXT, instance TEXT, event TEXT)");
    }

    Database source() {
        return source;
    }

    Database target() {
        return target;
    }

    /** Sets the column that later instances exclude. */
    void exclude(String column) {
        secret = column;
    }

    /** Sets whether later instances run the replica. */
    void replicate(boolean on) {
        replicating = on;
    }

    /** Returns once the instance answers. */
    Instance start(String name, Build build, String... properties) throws Exception {
        Instance instance = launch(name, build, properties);
        instance.ask("states");
        return instance;
    }

    /** Starts an instance that must stop because of the stored format, and leave both databases as they are. */
    void expectRefusal(String name, Build build) throws Exception {
        List<String> sourceBefore = source.contents();
        List<String> targetBefore = target.contents();
        launch(name, build).expectFailedStart("format " + source.format());
        Expect.equal("the database after " + name, sourceBefore, source.contents());
        Expect.equal("the replica after " + name, targetBefore, target.contents());
    }

    private Instance launch(String name, Build build, String... properties) throws IOException {
        List<String> all = new ArrayList<>(List.of(properties));
        all.add("spring.datasource.url=" + source.url());
        all.add("observer.exclude-columns=" + secret);
        if (replicating) {
            all.add("observer.replicas.copy.url=" + target.url());
            all.add("observer.replicas.copy.tables=items");
        }
        Instance instance = new Instance(name, build, folder, all);
        instances.add(instance);
        return instance;
    }

    /** What a listener has handled on this instance. Of a transactional one, only what was committed. */
    List<String> handled(String listener, Instance instance) throws IOException {
        return List.of("ledger", "inbox").contains(listener)
                ? source.texts(
                        "SELECT event FROM effects WHERE listener = ? AND instance = ? ORDER BY seq",
                        listener,
                        instance.name())
                : instance.texts(listener);
    }

    /** The same on all instances, in the order of their starts. */
    List<String> handled(String listener) throws IOException {
        List<String> all = new ArrayList<>();
        for (Instance instance : instances) {
            all.addAll(handled(listener, instance));
        }
        return all;
    }

    /** Searches every table for an excluded value, and for a logged one, which shows that the search can read the log. */
    void checkThatTheLogLacks(String excluded, String logged) {
        Expect.equal("the tables with an excluded value", List.of("accounts"), source.tablesHolding(excluded));
        Expect.equal(
                "the log can be searched",
                true,
                source.tablesHolding(logged).stream().anyMatch(table -> table.endsWith("log")));
    }

    static List<String> items(Database database) {
        return database.texts("SELECT concat(id, ' ', name) FROM items ORDER BY id");
    }

    @Override
    public void close() {
        instances.forEach(Instance::kill);
    }
}
