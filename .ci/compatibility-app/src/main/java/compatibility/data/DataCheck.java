package compatibility.data;

import compatibility.Build;
import compatibility.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Fails if the working tree cannot take a database over from each released build. */
public final class DataCheck {
    private static final Log LOG = LogFactory.getLog(DataCheck.class);

    private final Build current;
    private final Path output;
    private final List<Thread> handovers = new ArrayList<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();

    private DataCheck(Build current, Path output) {
        this.current = current;
        this.output = output;
    }

    /** Takes a folder for the instances' files, a PostgreSQL and a MariaDB server's URL, the new build, and the released ones. */
    public static void main(String[] arguments) throws InterruptedException {
        DataCheck check = new DataCheck(new Build(Path.of(arguments[3])), Path.of(arguments[0]));
        Function<Path, Database> postgres = file -> Database.postgres(arguments[1]);
        for (String folder : List.of(arguments).subList(4, arguments.length)) {
            Build old = new Build(Path.of(folder));
            check.begin("sqlite", old, Database::sqlite, Database::sqlite);
            check.begin("postgres", old, postgres, postgres);
            if (old.observesMysql()) {
                check.begin("mysql", old, file -> Database.mysql(arguments[2]), Database::sqlite);
            }
        }
        for (Thread handover : check.handovers) {
            handover.join();
        }
        Verdict.exit(check.faults, "data: all " + check.handovers.size() + " handovers passed");
    }

    /** They run side by side, since each spends much of its time waiting. */
    private void begin(String kind, Build old, Function<Path, Database> sources, Function<Path, Database> targets) {
        Thread handover = new Thread(() -> run(kind + "-from-" + old.name(), old, sources, targets));
        handovers.add(handover);
        handover.start();
    }

    private void run(String name, Build old, Function<Path, Database> sources, Function<Path, Database> targets) {
        Path folder = output.resolve(name);
        try (Database source = sources.apply(Files.createDirectories(folder).resolve("source.db"));
                Database target = targets.apply(folder.resolve("target.db"));
                Site site = new Site(folder, source, target)) {
            Handover.run(site, old, current);
            LOG.info("data: " + name + " passed");
        } catch (Exception | Error failure) {
            faults.add("data: " + name + " failed. The instances' logs are in " + folder);
            LOG.error("data: " + name, failure);
        }
    }
}
