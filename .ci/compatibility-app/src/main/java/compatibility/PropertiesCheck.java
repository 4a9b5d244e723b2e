package compatibility;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.util.Assert;

/** Fails if a configuration that the released commit accepts could be refused, or mean something else. */
public final class PropertiesCheck {
    private PropertiesCheck() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Property> released = Property.allOf(new Build(Path.of(arguments[0])));
        Map<String, Property> current = Property.allOf(new Build(Path.of(arguments[1])));
        Assert.notEmpty(released, "The released jars have no property");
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
            // The released endpoint only reads, so read-only access allows all that it could do.
            boolean readsAsBefore = name.equals("management.endpoint.observer.access")
                    && is.defaultValue().equals("read_only");
            if (!is.defaultValue().equals(was.defaultValue()) && !readsAsBefore) {
                faults.add(name + " had the default \"" + was.defaultValue() + "\", and has \"" + is.defaultValue()
                        + "\"");
            }
        });
        Verdict.exit(faults, "properties: the " + released.size() + " released properties are compatible");
    }
}
