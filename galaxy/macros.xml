<macros>
    <token name="@TOOL_VERSION@">0.3.0</token>
    <token name="@VERSION_SUFFIX@">2</token>
    <token name="@PROFILE@">25.1</token>

    <!-- Takes the EDAM term for what a tool does. Further topics go inside the expansion. -->
    <xml name="program" tokens="operation">
        <edam_topics>
            <edam_topic>topic_0080</edam_topic> <!-- Sequence analysis -->
            <yield/>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
        </edam_operations>
        <!-- Galaxy looks up no binary. A package it would seek in conda and BioContainers, where anyone may take the name. -->
        <requirements>
            <requirement type="binary" version="@TOOL_VERSION@">betaalign</requirement>
        </requirements>
        <!-- If the version command fails, Galaxy ends the job with no message. The real command says what is wrong. -->
        <version_command>(betaalign --version || true)</version_command>
    </xml>

    <xml name="seed" tokens="help">
        <param argument="--seed" type="integer" value="0" min="0" max="4294967295" label="Random seed" help="@HELP@"/>
    </xml>

    <xml name="genetic_code">
        <param argument="--genetic-code" type="select" label="Genetic code">
            <option value="1" selected="true">1: Standard</option>
            <option value="2">2: Vertebrate Mitochondrial</option>
            <option value="3">3: Yeast Mitochondrial</option>
            <option value="4">4: Mold, Protozoan and Coelenterate Mitochondrial; Mycoplasma</option>
            <option value="5">5: Invertebrate Mitochondrial</option>
            <option value="6">6: Ciliate Nuclear</option>
            <option value="9">9: Echinoderm and Flatworm Mitochondrial</option>
            <option value="10">10: Euplotid Nuclear</option>
            <option value="11">11: Bacterial, Archaeal and Plant Plastid</option>
            <option value="12">12: Alternative Yeast Nuclear</option>
            <option value="13">13: Ascidian Mitochondrial</option>
            <option value="14">14: Alternative Flatworm Mitochondrial</option>
            <option value="15">15: Blepharisma Macronuclear</option>
            <option value="16">16: Chlorophycean Mitochondrial</option>
            <option value="21">21: Trematode Mitochondrial</option>
            <option value="22">22: Scenedesmus obliquus Mitochondrial</option>
            <option value="23">23: Thraustochytrium Mitochondrial</option>
            <option value="24">24: Pterobranchia Mitochondrial</option>
            <option value="25">25: Candidate Division SR1 and Gracilibacteria</option>
            <option value="26">26: Pachysolen tannophilus Nuclear</option>
            <option value="27">27: Karyorelict Nuclear</option>
            <option value="28">28: Condylostoma Nuclear</option>
            <option value="29">29: Mesodinium Nuclear</option>
            <option value="30">30: Peritrich Nuclear</option>
            <option value="31">31: Blastocrithidia Nuclear</option>
            <option value="32">32: Balanophoraceae Plastid</option>
            <option value="33">33: Cephalodiscidae Mitochondrial</option>
        </param>
    </xml>

    <!-- A dataset's name as a file's, so that a message or a report says which dataset it means. -->
    <token name="@DEFINE_LABEL@"><![CDATA[
#import re
#set $label = lambda name: re.sub('[^A-Za-z0-9_-]', '_', str(name))[:100] or '_'
    ]]></token>

    <xml name="scenario" tokens="help">
        <conditional name="scenario">
            <param name="source" type="select" label="Scenario" help="@HELP@">
                <option value="shipped" selected="true">A shipped scenario</option>
                <option value="history">A scenario file from the history</option>
                <yield name="more_options"/>
            </param>
            <when value="shipped">
                <param name="name" argument="--scenario" type="select" label="Shipped scenario">
                    <option value="nucleotide" selected="true">nucleotide: the broad prior of the shipped model</option>
                    <option value="dna-short">dna-short: 10 short sequences</option>
                    <option value="dna-long">dna-long: 5 long sequences</option>
                    <option value="dna-shifted">dna-shifted: four regions that evolve differently</option>
                    <option value="protein">protein: the broad prior of the shipped model</option>
                    <option value="protein-short">protein-short: 10 short sequences</option>
                    <option value="protein-long">protein-long: 5 long sequences</option>
                    <option value="protein-shifted">protein-shifted: four regions that evolve differently</option>
                    <option value="protein-domains">protein-domains: five domains, each with its own indels</option>
                    <option value="protein-fly">protein-fly: more deletions than insertions, as in Drosophila</option>
                </param>
                <yield/>
            </when>
            <when value="history">
                <!-- Galaxy detects an uploaded TOML file as txt. -->
                <param name="file" argument="--scenario" type="data" format="toml,txt" label="Scenario file" help="In TOML; the help below has an example."/>
                <yield/>
            </when>
            <yield name="more_cases"/>
        </conditional>
    </xml>

    <token name="@LINK_SCENARIO@"><![CDATA[
#if $scenario.source == 'history'
    ln -s '$scenario.file' scenario.toml &&
#end if
    ]]></token>

    <token name="@SCENARIO_OPTION@"><![CDATA[
#if $scenario.source == 'shipped'
    --scenario '$scenario.name'
#elif $scenario.source == 'history'
    --scenario scenario.toml
#end if
    ]]></token>

    <token name="@SCENARIO_HELP@"><![CDATA[
## Scenario files

A scenario says how families evolve. A pair of numbers is a range, from which each family draws its own value.

```toml
format = 1
alphabet = "protein"
substitution = "WAG"
rows = [4, 10]
root_length = [80, 120]
branch_length = [0.05, 0.1]
insertion_rate = [0.01, 0.02]
deletion_rate = [0.03, 0.05]
```
    ]]></token>

    <xml name="citations">
        <citations>
            <citation type="bibtex">
@inproceedings{dotan2023alignment,
  title = {Multiple sequence alignment as a sequence-to-sequence learning problem},
  author = {Dotan, Edo and Belinkov, Yonatan and Avram, Oren and Wygoda, Elya and Ecker, Noa and Alburquerque, Michael and Keren, Omri and Loewenthal, Gil and Pupko, Tal},
  booktitle = {International Conference on Learning Representations},
  year = {2023}
}
            </citation>
        </citations>
    </xml>
</macros>
