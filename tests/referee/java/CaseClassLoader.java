import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;

/** Serves a case's files as class path resources, which a ResourceManager loads at startup and at each refresh. */
final class CaseClassLoader extends ClassLoader {
  static volatile Path caseDirectory;
  static volatile Path schedulerFile;
  static volatile Path siteFile;

  CaseClassLoader() {
    super(CaseClassLoader.class.getClassLoader());
  }

  @Override
  public URL getResource(String name) {
    return switch (name) {
      case "capacity-scheduler.xml" -> toUrl(schedulerFile);
      case "yarn-site.xml" -> toUrl(siteFile);
      default -> isCaseFile(name) ? toUrl(caseDirectory.resolve(name)) : super.getResource(name);
    };
  }

  private static boolean isCaseFile(String name) {
    boolean isEligible = name.endsWith(".xml") && !name.endsWith("-site.xml");
    return isEligible && caseDirectory != null && Files.exists(caseDirectory.resolve(name));
  }

  /** Returns null if {@code file} is null or does not exist. */
  private static URL toUrl(Path file) {
    if (file == null || !Files.exists(file)) return null;
    try {
      return file.toUri().toURL();
    } catch (MalformedURLException error) {
      throw new IllegalStateException(error);
    }
  }
}
