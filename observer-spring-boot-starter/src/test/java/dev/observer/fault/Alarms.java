package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds what each copy was told against the fault's {@link Cause}, and counts it for the run's report. */
final class Alarms {

    private final Map<String, Map<String, Integer>> byKindAndCopy = new TreeMap<>();

    void judge(String copy, List<String> heard, Cause cause) {
        assertThat(heard.stream().filter(one -> cause.alarms().stream().noneMatch(alarm -> alarm.explains(copy, one))))
                .as("%s was alarmed without a cause", copy)
                .isEmpty();
        List<String> rest = new ArrayList<>(heard);
        for (Cause.Alarm required : cause.requiredOf(copy)) {
            // One pause stands for all the gaps until then, and has the reason of the first.
            String met = rest.stream()
                    .filter(one -> required.explains(copy, one) || copy.equals(Oracle.HOOK))
                    .findFirst()
                    .orElse(null);
            assertThat(met)
                    .as("%s was not told of the required gap \"%s\", only of %s", copy, required.reason(), heard)
                    .isNotNull();
            rest.remove(met);
            count("required", copy);
        }
        for (String one : rest) {
            Cause.Alarm alarm = cause.alarms().stream()
                    .filter(each -> each.explains(copy, one))
                    .findFirst()
                    .orElseThrow();
            count(
                    alarm.isRequired() ? "further ones for a required cause" : "merely allowed, since " + alarm.doubt(),
                    copy);
        }
    }

    private void count(String kind, String copy) {
        byKindAndCopy.computeIfAbsent(kind, first -> new TreeMap<>()).merge(copy, 1, Integer::sum);
    }

    List<String> counts() {
        return byKindAndCopy.entrySet().stream()
                .map(kind -> "%5d gaps and snapshots %s: %s"
                        .formatted(
                                kind.getValue().values().stream()
                                        .mapToInt(Integer::intValue)
                                        .sum(),
                                kind.getValue(),
                                kind.getKey()))
                .toList();
    }
}
