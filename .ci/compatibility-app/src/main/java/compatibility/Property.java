package compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A configuration property as a user meets it, so without the names of Observer's own classes.
 *
 * @param constants the values that it takes, if its type is one of Observer's enums
 */
record Property(String type, String defaultValue, List<String> constants) {
    private static final Pattern OWN_TYPE = Pattern.compile("dev\\.observer\\.[\\w.$]+");

    /** Those of a build's metadata, and those within a map's entries, which the metadata leaves out. */
    static Map<String, Property> allOf(Build build) throws IOException, ReflectiveOperationException {
        URL[] jars = {
            build.jars().get(0).toUri().toURL(), build.jars().get(1).toUri().toURL()
        };
        Map<String, Property> all = new TreeMap<>();
        try (URLClassLoader classes = new URLClassLoader(jars)) {
            URL metadata = classes.findResource("META-INF/spring-configuration-metadata.json");
            Assert.notNull(metadata, "There is no property metadata in " + build.folder());
            try (InputStream json = metadata.openStream()) {
                for (JsonNode node : JsonMapper.shared().readTree(json).required("properties")) {
                    // At this level of deprecation a property is listed, but no longer bound.
                    if (!node.at("/deprecation/level").asString("").equals("error")) {
                        JsonNode value = node.path("defaultValue");
                        String name = node.required("name").asString();
                        String text = value.isArray() ? value.toString() : value.asString("");
                        add(name, node.path("type").asString(""), text, classes, all);
                    }
                }
            }
        }
        return all;
    }

    private static void add(
            String name, String type, String defaultValue, ClassLoader classes, Map<String, Property> all)
            throws ReflectiveOperationException {
        Matcher own = OWN_TYPE.matcher(type);
        if (!own.find()) {
            all.put(name, new Property(type, defaultValue, List.of()));
            return;
        }
        Class<?> loaded = classes.loadClass(own.group());
        if (loaded.isEnum()) {
            List<String> constants = Arrays.stream(loaded.getEnumConstants())
                    .map(constant -> ((Enum<?>) constant).name().toLowerCase(Locale.ROOT))
                    .toList();
            all.put(name, new Property(own.replaceAll("enum"), defaultValue, constants));
        } else {
            all.put(name, new Property(own.replaceAll("group"), defaultValue, List.of()));
            addComponents(type.equals(loaded.getName()) ? name : name + ".*", loaded, classes, all);
        }
    }

    private static void addComponents(String prefix, Class<?> group, ClassLoader classes, Map<String, Property> all)
            throws ReflectiveOperationException {
        Assert.state(group.isRecord(), "Only a record's properties can be read, and " + group + " is none");
        Class<?>[] types = Arrays.stream(group.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        for (Parameter parameter : group.getDeclaredConstructor(types).getParameters()) {
            DefaultValue value = parameter.getAnnotation(DefaultValue.class);
            String implied = parameter.getType() == boolean.class ? "false" : "";
            add(
                    prefix + "." + DataObjectPropertyName.toDashedForm(parameter.getName()),
                    parameter.getType().isPrimitive()
                            ? ClassUtils.resolvePrimitiveIfNecessary(parameter.getType())
                                    .getName()
                            : parameter.getParameterizedType().getTypeName().replace(" ", ""),
                    value == null ? implied : String.join(",", value.value()),
                    classes,
                    all);
        }
    }
}
