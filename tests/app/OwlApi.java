import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

/** Reads files with the OWL API. Prints their kinds of axiom, and where they are not OWL 2 DL. */
public class OwlApi {
    public static void main(String[] files) throws Exception {
        OWLOntologyManager joining = OWLManager.createOWLOntologyManager();
        OWLOntology together = joining.createOntology(IRI.create("urn:together"));
        for (String name : files) {
            File file = new File(name);
            OWLOntology one = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(file);
            for (OWLAxiom axiom : one.getLogicalAxioms()) {
                Object kind = axiom instanceof OWLClassAssertionAxiom
                    ? ((OWLClassAssertionAxiom) axiom).getClassExpression() : axiom.getAxiomType();
                System.out.println("axiom\t" + file.getName() + "\t" + kind);
            }
            report(file.getName(), one);
            joining.addAxioms(together, one.getAxioms());
        }
        report("together", together);
    }

    static void report(String name, OWLOntology ontology) {
        for (Object violation : new OWL2DLProfile().checkOntology(ontology).getViolations())
            System.out.println("violation\t" + name + "\t" + violation.toString().replace('\n', ' '));
    }
}
