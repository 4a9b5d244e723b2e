package dev.observer.fault;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * What faults strike: an instance in this JVM, which has the live listener and serves the operator, and one in another JVM.
 * Both write, and either may run the durable consumers.
 */
final class Service implements AutoCloseable {
    private static final String SQLITE = "journal_mode=WAL&busy_timeout=30000";

    private final Site site;
    private final Random random;
    private final SqliteDatabase outside = new SqliteDatabase(SQLITE + "&synchronous=OFF");
    private final SqliteDatabase target = new SqliteDatabase(SQLITE);
    private final Witness witness = new Witness(folder());
    private final Oracle oracle = new Oracle(this::app, witness.copy());
    private final MessageOracle messages = new MessageOracle(this::app, outside.jdbc());
    private final Writers writers;
    private final Writers otherPrograms;
    private final Path peersLog;
    private volatile TestApp app;
    private PeerJvm peer;
    private int holds = 1;
    private int stamp;
    private boolean deployed;

    interface Step {
        void run() throws Exception;
    }

    Service(Site site, long seed) {
        this.site = site;
        this.random = new Random(seed);
        this.peersLog = Path.of("target", "faults-" + site.name() + ".log");
        this.writers = new Writers(2, random.nextLong(), own -> Workload.write(app, own, site.storesLog()));
        this.otherPrograms = site.otherPrograms(random.nextLong());
    }

    void start() throws Exception {
        String table = "CREATE TABLE %s (id INTEGER PRIMARY KEY, n INTEGER)";
        String rows = IntStream.range(Oracle.QUIET_ROW, Workload.ROWS)
                .mapToObj(id -> "(" + id + ", 0)")
                .collect(joining(", "));
        site.database()
                .execute(
                        table.formatted("w"),
                        table.formatted("v"),
                        site.journalTable(),
                        "INSERT INTO w VALUES " + rows);
        site.addKeys();
        if (site.storesLog()) {
            MessageWorkload.createTables(site.database());
            site.database().execute(Shelves.tables());
            outside.execute(Journal.ON_SQLITE);
            target.execute(table.formatted("w"));
            oracle.addConsumers(site.snapshotListenersRepeats(), outside.jdbc(), target.jdbc());
            Files.deleteIfExists(peersLog);
            startPeer();
        }
        app = startWitnessed();
        check(Cause.SNAPSHOT);
        release();
    }

    TestApp app() {
        return app;
    }

    Site site() {
        return site;
    }

    JdbcTemplate outside() {
        return outside.jdbc();
    }

    PeerJvm peer() {
        return peer;
    }

    Oracle oracle() {
        return oracle;
    }

    MessageOracle messages() {
        return messages;
    }

    Witness witness() {
        return witness;
    }

    Random random() {
        return random;
    }

    Path folder() {
        return outside.file("");
    }

    /** Starts one more instance in this JVM. It does not write, and at its end does not wait long for others' changes. */
    TestApp launch(String... settings) {
        return startHere(
                (Object[]) StringUtils.addStringToArray(settings, "spring.lifecycle.timeout-per-shutdown-phase=1s"));
    }

    /** Starts one more instance in a JVM of its own. It does not write. */
    PeerJvm launchJvm(String... more) throws IOException {
        List<String> all = new ArrayList<>(settings());
        all.addAll(List.of(more));
        return new PeerJvm(peersLog, random.nextLong(), site.database().url(), all);
    }

    private TestApp startWitnessed(Object... settings) {
        Object[] all = ObjectUtils.addObjectToArray(settings, witness);
        return startHere(site.storesLog() ? ObjectUtils.addObjectToArray(all, messages.live()) : all);
    }

    private TestApp startHere(Object... more) {
        List<Object> all = new ArrayList<>(settings());
        if (site.storesLog()) {
            all.addAll(List.of(DurableListeners.class, MessageListeners.class));
        }
        all.addAll(List.of(more));
        return new TestApp(site.url(), all.toArray());
    }

    private List<String> settings() {
        List<String> settings = new ArrayList<>(List.of(
                "test.record=false",
                "fault.folder=" + folder(),
                "fault.outside=" + outside.url(),
                "observer.tables=w",
                "observer.delivery.buffer-size=256KB",
                "observer.retry.initial-delay=20ms",
                "observer.retry.max-delay=500ms",
                "spring.datasource.hikari.maximum-pool-size=8",
                "spring.datasource.hikari.connection-timeout=2000",
                // A new JVM on a busy machine takes longer than that for its first connection.
                "spring.datasource.hikari.initialization-fail-timeout=30000",
                "spring.datasource.hikari.validation-timeout=500"));
        if (site.storesLog()) {
            settings.addAll(List.of(
                    "observer.replicas.r.url=" + target.url(),
                    "observer.replicas.r.tables=w",
                    "observer.replicas.r.exclude-columns=w.extra*"));
        }
        settings.addAll(site.settings());
        return settings;
    }

    void killPeer() throws InterruptedException {
        peer.kill();
        peer = null;
    }

    /** The last one must have ended. */
    void startPeer() throws IOException {
        Waits.until(() -> site.database().execute("SELECT 1"));
        peer = new PeerJvm(peersLog, random.nextLong(), site.database().url(), settings());
        if (holds == 0) {
            peer.release();
        }
    }

    /** Restarts this JVM's instance while nobody writes, so that the live listener misses nothing. */
    void restart(Object... settings) throws Exception {
        whileHeld(() -> {
            oracle.settle();
            app.close();
            app = startWitnessed(settings);
        });
    }

    /** Stops every instance, and starts them again after the step. */
    void whileDown(Step step) throws Exception {
        whileHeld(() -> {
            peer.stop();
            app.close();
            step.run();
            witness.forget();
            messages.excuseLive();
            app = startWitnessed();
            startPeer();
        });
    }

    /** Waits until the writers have changed this many more rows. */
    void progress(int rows) {
        for (long goal = writers.written() + rows; writers.written() < goal; ) {
            long before = writers.written();
            Waits.until(() -> assertThat(writers.written()).as("rows written").isGreaterThan(before));
        }
    }

    /** Notes that a release with another table starts, and tells whether one has before. */
    boolean deploysAgain() {
        boolean before = deployed;
        deployed = true;
        return before;
    }

    /** A statement that gives {@link Oracle#QUIET_ROW} a value that it has never had. */
    String quietUpdate() {
        return "UPDATE w SET n = " + ++stamp + " WHERE id = " + Oracle.QUIET_ROW;
    }

    /** Commits a change, and waits until the live listener has it. No earlier backup has that change. */
    void commitAndHear() {
        String update = quietUpdate();
        Waits.until(() -> app.execute(update));
        Waits.until(() -> assertThat(witness.copy().has(Oracle.QUIET_ROW, stamp))
                .as("heard")
                .isTrue());
    }

    void settle() throws Exception {
        whileHeld(oracle::settle);
    }

    void check(Cause cause) throws Exception {
        whileHeld(() -> {
            oracle.check(cause);
            if (site.storesLog()) {
                messages.check(cause);
            }
        });
    }

    void whileHeld(Step step) throws Exception {
        holds++;
        writers.hold();
        otherPrograms.hold();
        if (peer != null) {
            peer.hold();
        }
        step.run();
        release();
    }

    private void release() throws IOException {
        if (--holds == 0) {
            writers.release();
            otherPrograms.release();
            if (peer != null) {
                peer.release();
            }
        }
    }

    @Override
    public void close() throws InterruptedException {
        if (peer != null) {
            peer.kill();
        }
        writers.close();
        otherPrograms.close();
        if (app != null) {
            app.close();
        }
        outside.close();
        target.close();
    }
}
