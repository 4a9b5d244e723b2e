package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Strikes a service with faults in a random order, and asks the oracle after each. The properties
 * {@code faults} and {@code changes} say how many it takes at least, and {@code seed} makes it another run. {@code only} is
 * a regular expression for the names of the faults. Without {@code faults}, each strikes once.
 */
final class FaultRun {
    private static final Integer FAULTS = Integer.getInteger("faults");
    private static final int CHANGES = Integer.getInteger("changes", 0);
    private static final long SEED = Long.getLong("seed", 20261225);
    private static final Pattern ONLY = Pattern.compile(System.getProperty("only", ""));

    private final Site site;
    private final List<Fault> faults;
    private final Map<String, List<Long>> millisByFault = new TreeMap<>();

    FaultRun(Site site, List<Fault> faults) {
        this.site = site;
        this.faults = faults.stream()
                .filter(fault -> ONLY.matcher(fault.name()).find())
                .toList();
        assertThat(this.faults).as("the faults that match").isNotEmpty();
    }

    /** All that can happen at the site. */
    static List<Fault> faultsAt(Site site) {
        List<Fault> all = new ArrayList<>(ApplicationFaults.ALL);
        if (site.storesLog()) {
            Stream.of(ProcessFaults.ALL, OperatorFaults.ALL, DeployFaults.ALL, SnapshotFaults.ALL)
                    .forEach(all::addAll);
        }
        all.addAll(site.faults());
        return all;
    }

    /** Whether more than the short form has been asked for. */
    static boolean isLong() {
        return FAULTS != null || CHANGES > 0 || !ONLY.pattern().isEmpty();
    }

    void run() throws Exception {
        int count = FAULTS != null ? FAULTS : faults.size();
        Random order = new Random(SEED);
        List<Fault> round = new ArrayList<>();
        try (Service service = new Service(site, SEED)) {
            service.start();
            for (int number = 1; number <= count || service.witness().changes() < CHANGES; number++) {
                if (round.isEmpty()) {
                    round.addAll(faults);
                    Collections.shuffle(round, order);
                }
                long share = (CHANGES - service.witness().changes()) / Math.max(1, count - number + 1);
                strike(service, round.remove(0), number, (int) Math.max(300, share / 2));
                report(service, number);
            }
        }
    }

    private void strike(Service service, Fault fault, int number, int rowsAround) {
        long start = System.nanoTime();
        try {
            service.progress(rowsAround);
            Cause cause = fault.strike().on(service);
            service.progress(rowsAround);
            service.check(site.causeAfter(fault, cause));
        } catch (Exception | AssertionError failure) {
            throw new AssertionError(
                    "Fault " + number + " of seed " + SEED + ", \"" + fault.name() + "\": " + failure, failure);
        }
        millisByFault
                .computeIfAbsent(fault.name(), first -> new ArrayList<>())
                .add((System.nanoTime() - start) / 1_000_000);
    }

    private void report(Service service, int number) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add(site.name() + ", seed " + SEED + ": " + service.witness().changes() + " changes, " + number
                + " faults survived");
        lines.addAll(service.oracle().alarms().counts());
        if (site.storesLog()) {
            lines.add(service.messages().counts());
        }
        millisByFault.forEach((fault, millis) -> lines.add("%5d times, %8d ms: %s"
                .formatted(
                        millis.size(),
                        millis.stream().mapToLong(Long::longValue).sum(),
                        fault)));
        Files.write(Path.of("target", "faults-" + site.name() + ".txt"), lines);
    }
}
