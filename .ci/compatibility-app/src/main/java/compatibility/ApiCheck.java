package compatibility;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;
import org.springframework.util.Assert;

/** Fails if code that calls the released public packages, or implements an interface that is meant for it, could break. */
public final class ApiCheck {
    /** Users only call these and the types within them. Any other is judged for its implementers too. */
    private static final Set<String> IMPLEMENTED_BY_OBSERVER = Set.of(
            "dev.observer.CatchUp",
            "dev.observer.DatabaseObserver",
            "dev.observer.DurableConsumers",
            "dev.observer.Subscription",
            "dev.observer.messaging.Envelope",
            "dev.observer.messaging.Inbox",
            "dev.observer.messaging.Outbox",
            "dev.observer.repository.StampingRepositories",
            "dev.observer.repository.StampingRepository",
            "dev.observer.test.MessageRecorder");

    private static final Set<JApiCompatibilityChangeType> BREAK_ONLY_IMPLEMENTERS = Set.of(
            JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
            JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE,
            JApiCompatibilityChangeType.METHOD_ABSTRACT_NOW_DEFAULT,
            JApiCompatibilityChangeType.METHOD_NOW_ABSTRACT);

    private final Set<JApiCompatibilityChangeType> harmless;
    private final List<String> faults = new ArrayList<>();

    private ApiCheck(JApiClass type) {
        String outermost = type.getFullyQualifiedName().replaceFirst("\\$.*", "");
        harmless = IMPLEMENTED_BY_OBSERVER.contains(outermost) ? BREAK_ONLY_IMPLEMENTERS : Set.of();
    }

    public static void main(String[] arguments) throws IOException {
        List<JApiClass> released = compare(new Build(Path.of(arguments[0])), new Build(Path.of(arguments[1]))).stream()
                .filter(type -> type.getOldClass().filter(ApiCheck::isVisible).isPresent())
                .toList();
        Assert.notEmpty(released, "The released jars have no public type");
        List<String> faults = released.stream()
                .flatMap(type -> new ApiCheck(type).inspect(type).stream())
                .toList();
        Verdict.exit(faults, "api: the " + released.size() + " released types are compatible");
    }

    private static List<JApiClass> compare(Build old, Build current) throws IOException {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getFilters().getExcludes().add(new JavadocLikePackageFilter("dev.observer.internal", false));
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(classPath(old));
        options.setNewClassPath(classPath(current));
        return new JarArchiveComparator(options).compare(archives(old), archives(current));
    }

    private static List<String> classPath(Build build) throws IOException {
        return Stream.concat(build.jars().stream().map(Path::toString), build.libraries().stream())
                .toList();
    }

    private static List<JApiCmpArchive> archives(Build build) {
        return build.jars().stream()
                .map(jar -> new JApiCmpArchive(jar.toFile(), "0.0.0"))
                .toList();
    }

    private static boolean isVisible(CtClass type) {
        return Modifier.isPublic(type.getModifiers()) || Modifier.isProtected(type.getModifiers());
    }

    private List<String> inspect(JApiClass type) {
        String name = type.getFullyQualifiedName();
        boolean annotation = type.getOldClass().orElseThrow().isAnnotation();
        judge(name, type);
        judge(name + ", its superclass", type.getSuperclass());
        type.getInterfaces().forEach(it -> judge(name + ", its interface " + it.getFullyQualifiedName(), it));
        type.getGenericTemplates().forEach(it -> judge(name + ", its type parameter " + it.getName(), it));
        type.getConstructors().forEach(it -> judge(name + ", a constructor", it));
        for (JApiField field : type.getFields()) {
            judge(name + "." + field.getName(), field);
            if (field.getChangeStatus() == JApiChangeStatus.NEW
                    && Modifier.isEnum(field.getNewFieldOptional().orElseThrow().getModifiers())) {
                faults.add(name + "." + field.getName() + ": a new constant breaks users' switches");
            }
        }
        for (JApiMethod method : type.getMethods()) {
            String label = name + "." + method.getName() + "()";
            // japicmp takes every new attribute for an abstract method, even one with a default.
            if (!annotation || method.getChangeStatus() != JApiChangeStatus.NEW) {
                judge(label, method);
            }
            method.getParameters().forEach(it -> judge(label + ", a parameter", it));
            judge(label + ", its result", method.getReturnType());
            if (annotation && needsValue(method.getNewMethod()) && !needsValue(method.getOldMethod())) {
                faults.add(label + ": the attribute needs a default");
            }
        }
        return faults;
    }

    private static boolean needsValue(Optional<CtMethod> attribute) {
        return attribute
                .filter(it -> it.getMethodInfo().getAttribute(AnnotationDefaultAttribute.tag) == null)
                .isPresent();
    }

    private void judge(String label, JApiCompatibility element) {
        element.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .filter(change -> !harmless.contains(change.getType()))
                .forEach(change -> faults.add(label + ": " + change.getType()));
    }
}
