package compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** Fails if a configuration that the released commit accepts could be refused, or mean something else unannounced. */
public final class PropertiesCheck {
    private PropertiesCheck() {}

    /** Takes the two builds and the changelog. */
    public static void main(String[] arguments) throws Exception {
        Map<String, Property> released = Property.allOf(new Build(Path.of(arguments[0])));
        Map<String, Property> current = Property.allOf(new Build(Path.of(arguments[1])));
        Assert.notEmpty(released, "The released jars have no property");
        List<String> announced = notesOnDefaults(Path.of(arguments[2]));
        List<String> faults = new ArrayList<>();
        released.forEach((name, was) -> {
            Property is = current.get(name);
            if (is == null) {
                faults.add(name + " is gone");
                return;
            }
            if (!is.type().equals(was.type())) {
                faults.add(name + " was of type " + was.type() + ", and is of type " + is.type());
            } else if (!is.constants().containsAll(was.constants())) {
                faults.add(name + " took " + was.constants() + ", and takes " + is.constants());
            }
            if (!is.defaultValue().equals(was.defaultValue())
                    && announced.stream().noneMatch(note -> note.contains("`" + name + "`"))) {
                faults.add(name + " had the default \"" + was.defaultValue() + "\", and has \"" + is.defaultValue()
                        + "\". Restore it, or say so under Unreleased in the changelog.");
            }
        });
        Verdict.exit(faults, "properties: the " + released.size() + " released properties are compatible");
    }

    /** The paragraphs, list items and table rows under Unreleased that speak of a default. */
    private static List<String> notesOnDefaults(Path changelog) throws IOException {
        return Stream.of(Files.readString(changelog).split("(?m)^## "))
                .filter(section -> section.startsWith("Unreleased"))
                .flatMap(section -> Stream.of(section.split("\n(?=[-|\n])")))
                .filter(note -> note.contains("default"))
                .toList();
    }
}
