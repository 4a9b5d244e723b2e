package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The {@link FaultRun} with the released jars in the other JVM, which starts first and so installs their format. It runs
 * only when it is named, since it needs the folder of those jars in the property {@code released}.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class ReleasedFaultRun {

    /** The manual lists each of these as a limit while an instance of the first release runs. */
    private static final Set<String> BEYOND_THE_RELEASE = Set.of(
            DeployFaults.DEPLOY.name(),
            DeployFaults.ABANDON.name(),
            OperatorFaults.SKIP.name(),
            OperatorFaults.RESNAPSHOT_TABLE.name(),
            "promote a standby that lacks nothing",
            "write as another program");

    @Test
    void onSqliteInDurableMode() throws Exception {
        run(new SqliteSite(true, "report"));
    }

    @Test
    void onPostgres() throws Exception {
        run(new PostgresSite());
    }

    private static void run(Site site) throws Exception {
        try (site) {
            String released = releasedClassPath();
            List<Fault> faults = new ArrayList<>(FaultRun.faultsAt(site));
            faults.removeIf(fault -> BEYOND_THE_RELEASE.contains(fault.name()));
            faults.add(new Fault("upgrade Observer and roll it back", service -> {
                for (String build : List.of(FaultRun.THIS_BUILD, released)) {
                    service.peer().stop();
                    service.startPeer(build);
                    ProcessFaults.handOver(service);
                }
                return Cause.NONE;
            }));
            new FaultRun(site, site.name() + "-released", faults).run(released);
        }
    }

    private static String releasedClassPath() throws IOException {
        String folder = System.getProperty("released");
        assertThat(folder).as("-Dreleased, the folder of the released jars").isNotNull();
        List<String> entries = new ArrayList<>();
        for (String module : List.of("observer-core", "observer-spring-boot-starter")) {
            Path jar = Path.of(folder, module + ".jar");
            assertThat(jar).exists();
            entries.add(jar.toString());
        }
        for (String entry : FaultRun.THIS_BUILD.split(File.pathSeparator)) {
            if (!isObservers(entry)) {
                entries.add(entry);
            }
        }
        return String.join(File.pathSeparator, entries);
    }

    private static boolean isObservers(String entry) throws IOException {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {Path.of(entry).toUri().toURL()}, null)) {
            return Stream.of(
                            "dev/observer/ChangeListener.class",
                            "META-INF/spring/dev.observer.test.RecordChanges.imports")
                    .anyMatch(name -> loader.findResource(name) != null);
        }
    }
}
