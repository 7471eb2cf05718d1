<macros>
    <token name="@TOOL_VERSION@">0.3.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.1</token>
    <token name="@ALIGNMENT_FORMATS@">fasta,fasta.gz,fasta.bz2,stockholm,a2m,clustal,phylip,nex,nexus</token>
    <token name="@SEQUENCE_FORMATS@">@ALIGNMENT_FORMATS@,genbank,genbank.gz,embl</token>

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

    <xml name="alphabet">
        <param argument="--alphabet" type="select" label="Alphabet">
            <option value="auto" selected="true">Detect from the sequences</option>
            <option value="nucleotide">DNA or RNA</option>
            <option value="protein">Protein</option>
        </param>
    </xml>

    <xml name="unit">
        <conditional name="unit">
            <param name="kind" type="select" label="Align by" help="Codons are for coding DNA or RNA. They take a protein model.">
                <option value="letters" selected="true">Letters</option>
                <option value="codons">Codons</option>
            </param>
            <when value="letters"/>
            <when value="codons">
                <expand macro="genetic_code"/>
            </when>
        </conditional>
    </xml>

    <xml name="model">
        <conditional name="model">
            <param name="source" type="select" label="Model">
                <option value="shipped" selected="true">The shipped model of that alphabet</option>
                <option value="esm">protein-esm: for remote proteins; slower</option>
                <option value="history">A trained model from the history</option>
            </param>
            <when value="shipped"/>
            <when value="esm">
                <param argument="--esm-dir" type="select" label="ESM-2 weights" help="Jobs never download them. If none are listed, ask this server's administrator to install them.">
                    <options from_data_table="betaalign_esm"/>
                    <validator type="no_options" message="This server has no ESM-2 weights, and jobs never download. Ask its administrator to fill the betaalign_esm data table, or choose another model."/>
                </param>
            </when>
            <when value="history">
                <param name="files" argument="--model" type="data" format="safetensors" multiple="true" label="Trained model" help="Made by BetaAlign train. Several models pool their samples."/>
                <param argument="--esm-dir" type="select" optional="true" label="ESM-2 weights" help="Only for a model that was trained from protein-esm.">
                    <options from_data_table="betaalign_esm"/>
                </param>
            </when>
        </conditional>
    </xml>

    <token name="@PREPARE_MODEL@"><![CDATA[
#if $model.source == 'history'
    #for $number, $file in enumerate($model.files, 1)
        ln -s '$file' 'model_${number}.safetensors' &&
    #end for
#end if
## A job never downloads.
export HF_HUB_OFFLINE=1 &&
    ]]></token>

    <!-- For the three macros above. -->
    <token name="@ENGINE_OPTIONS@"><![CDATA[
#if $alphabet != 'auto'
    --alphabet '$alphabet'
#end if
#if $model.source == 'history'
    #for $number, $file in enumerate($model.files, 1)
        --model 'model_${number}.safetensors'
    #end for
#elif $model.source == 'esm'
    --model protein-esm
#end if
#if $model.source != 'shipped' and $model.esm_dir
    --esm-dir '$model.esm_dir.fields.path'
    --device "\${BETAALIGN_DEVICE:-cpu}"
#end if
#if $unit.kind == 'codons'
    --codon --genetic-code '$unit.genetic_code'
#end if
    ]]></token>

    <xml name="direction">
        <param argument="--adjust-direction" type="boolean" checked="false" label="Turn reversed sequences" help="DNA or RNA that runs the other way is reverse-complemented, keeps its name, and is listed."/>
    </xml>

    <token name="@DIRECTION_OPTIONS@"><![CDATA[
#if $adjust_direction
    --adjust-direction --reversed-out reversed.txt
#end if
    ]]></token>

    <xml name="direction_output">
        <data name="reversed_sequences" format="txt" from_work_dir="reversed.txt" label="${tool.name} on ${on_string}: turned sequences">
            <filter>adjust_direction</filter>
        </data>
    </xml>

    <xml name="scores">
        <param argument="--scores" type="boolean" checked="false" label="Write whether each sequence is related" help="A table with each sequence's score against the others, to find contaminants."/>
    </xml>

    <token name="@SCORES_OPTION@"><![CDATA[
#if $scores
    --scores scores.tsv
#end if
    ]]></token>

    <xml name="scores_output">
        <data name="sequence_scores" format="tabular" from_work_dir="scores.tsv" label="${tool.name} on ${on_string}: scores">
            <filter>scores</filter>
        </data>
    </xml>

    <xml name="samples">
            <param argument="--samples" type="integer" optional="true" min="1" max="1000" label="Alignments to sample" help="For each model. More take longer. Leave it empty to let BetaAlign choose for each family."/>
    </xml>

    <!-- What every tool that writes an alignment offers. -->
    <xml name="result">
        <param argument="--format" type="select" label="Output format">
            <option value="fasta" selected="true">FASTA</option>
            <option value="clustal">Clustal</option>
            <option value="stockholm">Stockholm</option>
            <option value="phylip">PHYLIP (relaxed)</option>
            <option value="nexus">NEXUS</option>
            <option value="a2m">A2M</option>
        </param>
        <param argument="--confidence" type="boolean" checked="false" label="Write each column's confidence" help="A table with each column's chance of being exactly right, its expected share of right pairs, and its occupancy."/>
        <param argument="--residue-confidence" type="boolean" checked="false" label="Write each residue's confidence" help="A table with one row for each residue."/>
        <param argument="--min-confidence" type="float" optional="true" min="0" max="1" label="Drop columns whose share of right pairs is under" help="From 0 to 1. Columns of fewer than two residues go too. Adds a table of the kept columns' former numbers. Leave it empty to keep all."/>
        <param argument="--mask-residues" type="float" optional="true" min="0" max="1" label="Mask residues with a confidence under" help="From 0 to 1. They become N, or X in proteins. Leave it empty to keep all."/>
        <param argument="--report" type="boolean" checked="false" label="Write a report" help="A web page on the alignment and its uncertainty. If Galaxy shows only its summary, download it to see the rest."/>
    </xml>

    <token name="@RESULT_OPTIONS@"><![CDATA[
-o alignment --format '$format'
#if $confidence
    --confidence confidence.tsv
#end if
#if $residue_confidence
    --residue-confidence residues.tsv
#end if
#if str($min_confidence)
    --min-confidence $min_confidence --column-map columns.tsv
#end if
#if str($mask_residues)
    --mask-residues $mask_residues
#end if
#if $report
    --report report.html
#end if
--threads "\${GALAXY_SLOTS:-1}"
    ]]></token>

    <xml name="result_outputs">
        <data name="alignment" format="fasta" from_work_dir="alignment" label="${tool.name} on ${on_string}: alignment">
            <change_format>
                <when input="format" value="clustal" format="clustal"/>
                <when input="format" value="stockholm" format="stockholm"/>
                <when input="format" value="phylip" format="phylip"/>
                <when input="format" value="nexus" format="nex"/>
                <when input="format" value="a2m" format="a2m"/>
            </change_format>
        </data>
        <data name="column_confidence" format="tabular" from_work_dir="confidence.tsv" label="${tool.name} on ${on_string}: confidence">
            <filter>confidence</filter>
        </data>
        <data name="residue_table" format="tabular" from_work_dir="residues.tsv" label="${tool.name} on ${on_string}: residue confidence">
            <filter>residue_confidence</filter>
        </data>
        <data name="column_map" format="tabular" from_work_dir="columns.tsv" label="${tool.name} on ${on_string}: kept columns">
            <filter>str(min_confidence) not in ('', 'None')</filter>
        </data>
        <data name="html_report" format="html" from_work_dir="report.html" label="${tool.name} on ${on_string}: report">
            <filter>report</filter>
        </data>
    </xml>

    <token name="@RESULT_HELP@"><![CDATA[
## Output

- **Alignment.** In FASTA, every name and letter comes back as given, unless you mask. Where another format cannot hold
  a name, the job's standard error says what changed.
- **Confidence**, if asked for. For each column, counted from 1: the chance that it is exactly right, the expected share
  of its residue pairs that are right, and the share of the rows that have a residue. In a large family, go by the pairs.
- **Residue confidence**, if asked for. For each residue: its sequence, position, letter, column and confidence.
- **Kept columns**, if doubtful ones are dropped. The alignment and its confidences then hold only the kept ones, and
  this table gives each one's former number. Codons stay or go whole.
- **Report**, if asked for. The alignment in colour, its least certain regions, and suspect sequences. Unless the
  administrator has allowed this tool's pages, Galaxy shows a summary without the viewer: download the page and open it.
    ]]></token>

    <!-- What both tools that add to a reference offer. -->
    <xml name="adding">
        <param argument="--keep-length" type="boolean" truevalue="--keep-length" falsevalue="" checked="false" label="Keep the reference's width" help="Inserted residues are left out of the alignment. The scores give their positions."/>
        <param argument="--insertions" type="boolean" checked="false" label="Write the inserted residues" help="A table of those that lie outside the reference's columns."/>
    </xml>

    <xml name="draws">
        <param argument="--samples" type="integer" value="0" min="0" max="1000" label="Sampled alignments to write" help="In EFA format: blocks of aligned FASTA, each under a line that names it."/>
    </xml>

    <token name="@ADDING_OPTIONS@"><![CDATA[
--scores scores.tsv
$keep_length
#if $insertions
    --insertions insertions.tsv
#end if
#if $advanced.samples != 0
    --ensemble ensemble.efa --samples $advanced.samples
#end if
--seed $advanced.seed
    ]]></token>

    <xml name="adding_outputs">
        <data name="scores" format="tabular" from_work_dir="scores.tsv" label="${tool.name} on ${on_string}: scores"/>
        <data name="inserted_residues" format="tabular" from_work_dir="insertions.tsv" label="${tool.name} on ${on_string}: insertions">
            <filter>insertions</filter>
        </data>
        <data name="sampled_alignments" format="txt" from_work_dir="ensemble.efa" label="${tool.name} on ${on_string}: sampled alignments">
            <filter>advanced['samples'] != 0</filter>
        </data>
    </xml>

    <token name="@ADDING_HELP@"><![CDATA[
- **Scores.** For each new sequence: its score in bits, whether that makes it related to the reference, and the
  positions of its inserted residues.
- **Insertions**, if asked for. Each run of inserted residues, with its sequence and the reference's column before it.
- **Sampled alignments**, if asked for, in the EFA format of MUSCLE5.
    ]]></token>

    <token name="@CODON_HELP@"><![CDATA[
Aligned by codons, each gene's frame is found from its relatives. Partial codons, inner stops and frameshifts are kept,
and a broken codon is padded with gaps. The job's standard error names them, and the scores list them all as faults.
    ]]></token>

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
