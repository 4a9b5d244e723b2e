package compatibility.data;

import compatibility.Build;
import compatibility.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Fails if the released build and the working tree cannot share a database, one after the other and at once. */
public final class DataCheck {
    private static final Log LOG = LogFactory.getLog(DataCheck.class);

    private interface Scenario {
        void run(Site site, Build old, Build current) throws Exception;
    }

    private final Build old;
    private final Build current;
    private final Path output;
    private final List<String> faults = new CopyOnWriteArrayList<>();

    private DataCheck(Build old, Build current, Path output) {
        this.old = old;
        this.current = current;
        this.output = output;
    }

    /** Takes the two builds, a folder for the instances' files, and a PostgreSQL server's URL. */
    public static void main(String[] arguments) throws InterruptedException {
        DataCheck check = new DataCheck(
                new Build(Path.of(arguments[0])), new Build(Path.of(arguments[1])), Path.of(arguments[2]));
        Thread sqlite = new Thread(() -> check.runAll("sqlite", Database::sqlite));
        sqlite.start();
        check.runAll("postgres", file -> Database.postgres(arguments[3]));
        sqlite.join();
        Verdict.exit(check.faults, "data: both builds can share a database");
    }

    private void runAll(String kind, Function<Path, Database> databases) {
        run(kind + "-handover", databases, Handover::run);
        run(kind + "-rolling-deploy", databases, RollingDeploy::run);
    }

    private void run(String name, Function<Path, Database> databases, Scenario scenario) {
        Path folder = output.resolve(name);
        try (Database source = databases.apply(Files.createDirectories(folder).resolve("source.db"));
                Database target = databases.apply(folder.resolve("target.db"));
                Site site = new Site(folder, source, target)) {
            scenario.run(site, old, current);
            LOG.info("data: " + name + " passed");
        } catch (Exception | Error failure) {
            faults.add("data: " + name + " failed. The instances' logs are in " + folder);
            LOG.error("data: " + name, failure);
        }
    }
}
